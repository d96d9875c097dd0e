import { FileProblem, MAX_USER_FILE_BYTES, parseUserJson } from "../../base/user-files/read.ts";
import { type RosterEntry, rosterFrom } from "../../store/config/roster-file.ts";
import type { Shell } from "../../monitor/herdr/shell.ts";
import { shellWord } from "../../base/os/programs.ts";

const REREAD_MS = 30_000;

/** The default roster of a machine that is reached over ssh. It travels only when it has changed. */
export class RemoteRoster {
  /** The seats that belong there. */
  entries: RosterEntry[] = [];
  problem: string | null = null;
  /** What the machine answers to, in lower case. */
  names: string[];
  readonly #name: string;
  readonly #shell: Shell;
  #checksum = "";
  #readAt = -Infinity;

  constructor(name: string, shell: Shell) {
    this.#name = name;
    this.#shell = shell;
    this.names = [name.toLowerCase()];
  }

  /** Never rejects: a machine that does not answer has a row of its own. */
  async refresh(): Promise<void> {
    if (performance.now() - this.#readAt < REREAD_MS) return;
    this.#readAt = performance.now();
    const reply = await this.#shell(
      `f=\${XDG_CONFIG_HOME:-$HOME/.config}/agent-stream/roster.json;echo "$(uname -n)"
[ -f "$f" -a -r "$f" ]||exit;c=$(cksum<"$f");echo "=$c"
[ "$c" -a "$c" = ${shellWord(this.#checksum)} ]||head -c ${MAX_USER_FILE_BYTES} "$f"`,
    ).catch(() => null);
    if (reply === null) return;
    const [host = "", sum = "", ...lines] = reply.split("\n");
    this.names = [this.#name, host, host.split(".")[0]!].map((name) => name.toLowerCase());
    const checksum = /^=(\d+\s+\d+)$/.exec(sum)?.[1] ?? "";
    if (checksum && checksum === this.#checksum) return;
    [this.#checksum, this.entries, this.problem] = [checksum, [], null];
    if (!sum.startsWith("=")) return;
    const path = `${this.#name}:roster.json`;
    try {
      this.entries = rosterFrom(path, parseUserJson(path, lines.join("\n").replace(/^\ufeff/, "")))
        .filter(({ machine }) => machine === null || this.names.includes(machine.toLowerCase()));
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      this.problem = error.message;
    }
  }
}
