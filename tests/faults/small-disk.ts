/** A small file system of a test's own, mounted on the sandbox's AGENT_STREAM_HOME in a private mount namespace. */
import assert from "node:assert/strict";
import { executable, type Running, Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

function canMount(): boolean {
  try {
    const args = ["-rm", "sh", "-c", "mount -t tmpfs none /tmp && command -v nsenter"];
    return new Deno.Command("unshare", { args }).outputSync().success;
  } catch {
    return false;
  }
}

const CAN_MOUNT = canMount();

export function diskTest(name: string, test: (disk: SmallDisk) => Promise<void>, size = "2m"): void {
  const reason = CAN_MOUNT ? "" : " (skipped: `unshare -rm` cannot mount a tmpfs here)";
  Deno.test(name + reason, { ignore: !CAN_MOUNT }, async () => {
    await using disk = new SmallDisk();
    await disk.mount(size);
    await test(disk);
  });
}

export class SmallDisk extends Sandbox {
  #holder!: Running;

  async mount(size: string): Promise<void> {
    Deno.mkdirSync(this.streamHome);
    const script = `mount -t tmpfs -o size=${size} none "$AGENT_STREAM_HOME" && echo mounted && exec cat`;
    this.#holder = this.spawn(["-rm", "sh", "-c", script], { program: "unshare", openStdin: true });
    await eventually(() => assert.equal(this.#holder.stdout + this.#holder.stderr, "mounted\n"));
  }

  /** The path by which the test itself reaches into the namespace. */
  override record(id: string, ...parts: string[]): string {
    return `/proc/${this.#holder.pid}/root${super.record(id, ...parts)}`;
  }

  /** Starts the executable in the namespace. */
  cli(...args: string[]): Running {
    return this.#inside(executable(), ...args);
  }

  async sh(script: string): Promise<void> {
    const { code, stderr } = await this.#inside("sh", "-c", script).wait();
    assert.equal(code, 0, stderr);
  }

  fill(): Promise<void> {
    // More than once, since a file that is being replaced gives a block back.
    return this.sh('for _ in 1 2 3; do cat /dev/zero >> "$AGENT_STREAM_HOME/filler"; done; true');
  }

  makeRoom(): Promise<void> {
    return this.sh('rm "$AGENT_STREAM_HOME/filler"');
  }

  /** By a mount on top, since one with files open for writing cannot be remounted, and root ignores modes. */
  makeReadOnly(): Promise<void> {
    return this.sh('h=$AGENT_STREAM_HOME; mount --bind "$h" "$h" && mount -o remount,bind,ro "$h"');
  }

  #inside(...command: string[]): Running {
    const enter = ["-t", String(this.#holder.pid), "-U", "-m", "--preserve-credentials"];
    return this.spawn([...enter, "env", "-C", this.dir, ...command], { program: "nsenter" });
  }
}
