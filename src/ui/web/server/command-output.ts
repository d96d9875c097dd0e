// `GET /api/runs` and `/api/report`. Every run's whole state takes more memory than the server, and a second in which no
// page would hear a beat, so the command itself is run, and what it prints waits in a file.
import { HTTPException } from "hono/http-exception";
import { UserError } from "../../../base/os/errors.ts";
import { fileInfo, removeQuietly } from "../../../base/os/files.ts";
import { selfCommand } from "../../../base/os/self.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import type { Board } from "../../../monitor/board.ts";

const MAX_AT_ONCE = 4;

export class CommandOutput {
  readonly #flags: string[];
  /** The files that are being written, for all who ask the same meanwhile. */
  readonly #writing = new Map<string, Promise<string>>();

  constructor(board: Board | null) {
    this.#flags = ["--json", ...board ? ["--board", ...board.exists ? [board.path] : []] : []];
  }

  /** What a command prints with `--json`, for the server's board. */
  async read(...words: string[]): Promise<ReadableStream<Uint8Array>> {
    const key = words.join(" ");
    if (!this.#writing.has(key)) {
      if (this.#writing.size >= MAX_AT_ONCE) {
        throw new HTTPException(503, { message: "too many reports are being made." });
      }
      this.#writing.set(key, this.#write(words).finally(() => this.#writing.delete(key)));
    }
    return Deno.openSync(await this.#writing.get(key)!).readable;
  }

  async #write(words: string[]): Promise<string> {
    const path = Deno.makeTempFileSync({ prefix: "agent-stream-list-" });
    try {
      const [program, ...args] = [...selfCommand(), ...words, ...this.#flags];
      const child = new Deno.Command(program!, { args, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
      const [{ code }, problem] = await Promise.all([
        child.status,
        new Response(child.stderr).text(),
        child.stdout.pipeTo(Deno.openSync(path, { write: true }).writable),
      ]);
      // A report that tells of a silent machine is whole, and exits with 1.
      if (code === 0 || (words[0] === "report" && code === 1 && fileInfo(path)?.size)) return path;
      const cause = truncateLine(problem.trim().replace(/^agent-stream: /, ""), 400) || `\`${words[0]}\` was killed.`;
      throw new UserError(`the runs could not be listed: ${cause}`, 1);
    } finally {
      // By then all who waited have opened it.
      setTimeout(removeQuietly, 0, path);
    }
  }
}
