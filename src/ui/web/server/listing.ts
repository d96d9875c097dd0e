// `GET /api/runs`. Every run's whole state takes more memory than the server, and a second in which no page would hear
// a beat, so `list --json` itself is run, and what it prints waits in a file.
import { UserError } from "../../../base/os/errors.ts";
import { removeQuietly } from "../../../base/os/files.ts";
import { selfCommand } from "../../../base/os/self.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import type { Board } from "../../../monitor/board.ts";

export class Listing {
  readonly #flags: string[];
  /** The file that is being written, for all who ask meanwhile. */
  #writing: Promise<string> | null = null;

  constructor(board: Board | null) {
    this.#flags = board ? ["--board", ...board.exists ? [board.path] : []] : [];
  }

  async read(): Promise<ReadableStream<Uint8Array>> {
    this.#writing ??= this.#write().finally(() => this.#writing = null);
    return Deno.openSync(await this.#writing).readable;
  }

  async #write(): Promise<string> {
    const path = Deno.makeTempFileSync({ prefix: "agent-stream-list-" });
    try {
      const [program, ...args] = [...selfCommand(), "list", "--json", ...this.#flags];
      const child = new Deno.Command(program!, { args, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
      const [{ success }, problem] = await Promise.all([
        child.status,
        new Response(child.stderr).text(),
        child.stdout.pipeTo(Deno.openSync(path, { write: true }).writable),
      ]);
      if (success) return path;
      const cause = truncateLine(problem.trim().replace(/^agent-stream: /, ""), 400) || "`list` was killed.";
      throw new UserError(`the runs could not be listed: ${cause}`, 1);
    } finally {
      // By then all who waited have opened it.
      setTimeout(removeQuietly, 0, path);
    }
  }
}
