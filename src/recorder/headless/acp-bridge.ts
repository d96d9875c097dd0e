import type { Activity } from "../../model/activity/activity.ts";
import { acp } from "../../agents/acp/agent.ts";
import type { DialogueOptions } from "../../agents/dialogue.ts";
import { JsonRenderer } from "../../agents/decode/json-renderer.ts";
import { printProblem, writeAll } from "../../base/os/stdio.ts";
import { acpDialogue, acpGraceMs } from "../../agents/acp/options.ts";
import { LingerTimer } from "./linger-timer.ts";
import { TwoWayWorker } from "./two-way-worker.ts";
import { readFacts } from "../../model/activity/facts.ts";
import { RequestLog } from "../../model/state/requests.ts";

const MAX_BACKLOG_BYTES = 8 * 1024 * 1024;

/** Gives an ACP agent one task and copies its output through, with no record. Resolves to the agent's exit status. */
export async function runAcpBridge(command: readonly string[], options: DialogueOptions): Promise<number> {
  const renderer = new JsonRenderer(acp, {});
  const stdout = new Relay(Deno.stdout);
  const stderr = new Relay(Deno.stderr);
  const report = (activities: Activity[]): void => {
    for (const activity of activities) {
      // A failed tool call is the agent's own business.
      const isNews = activity.kind === "warn" || (activity.kind === "error" && !/^[^\s:]+: /.test(activity.text));
      if (isNews) stderr.after(() => printProblem(readFacts(activity).failure ?? activity.text));
    }
  };
  let stopping = false;
  const stop = (): void => {
    if (stopping) twoWay.worker.kill();
    else twoWay.stop();
    stopping = true;
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) Deno.addSignalListener(signal, stop);

  const twoWay: TwoWayWorker = new TwoWayWorker({
    worker: {
      command,
      cwd: options.cwd,
      env: {},
      mergesOutput: false,
      onStdout(bytes): void {
        stdout.write(bytes);
        report(renderer.push(bytes));
      },
      onStderr: (bytes) => stderr.write(bytes),
      congestion: () => stdout.congestion ?? stderr.congestion,
    },
    renderer,
    dialogue: (channel) => acpDialogue(channel, options),
    permission: options.permission,
    graceMs: acpGraceMs(),
    grace: new LingerTimer(acpGraceMs(), () => twoWay.worker.tree, () => twoWay.linger()),
    onSent: () => {},
    log: new RequestLog(),
    onTold: () => report(renderer.release()),
    onLinger: () => {},
  });
  const exit = await twoWay.finished;
  report(renderer.end());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) Deno.removeSignalListener(signal, stop);
  await Promise.all([stdout.flushed, stderr.flushed]);
  return exit;
}

/** Writes in order, and makes the agent wait only when far behind. A reader that has gone away does not end the turn. */
class Relay {
  flushed: Promise<void> = Promise.resolve();
  readonly #to: Parameters<typeof writeAll>[0];
  #backlog = 0;

  constructor(to: Parameters<typeof writeAll>[0]) {
    this.#to = to;
  }

  get congestion(): Promise<void> | null {
    return this.#backlog > MAX_BACKLOG_BYTES ? this.flushed : null;
  }

  write(bytes: Uint8Array): void {
    // A small chunk may keep a large buffer alive.
    const copy = bytes.slice();
    this.#backlog += copy.length;
    this.after(() => writeAll(this.#to, copy).finally(() => this.#backlog -= copy.length));
  }

  after(write: () => Promise<void>): void {
    this.flushed = this.flushed.then(write).catch(() => {});
  }
}
