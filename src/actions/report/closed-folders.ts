// A folder that may not be opened looks empty to whoever lists records, and must not pass for a calm night.
import { shellWord } from "../../base/os/programs.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { Board } from "../../monitor/board.ts";
import { type RowSource, rowWithoutRecord, type RunEntry } from "../../monitor/entry.ts";
import { localShell, remoteShell } from "../../monitor/herdr/shell.ts";
import type { Machine } from "../../monitor/machine.ts";
import { remotePath } from "../../monitor/ssh/scripts.ts";

const MAX_NAMED = 3;

/** One row for each machine whose runs folder, or some records in it, belong to someone else. */
export class ClosedFolders implements RowSource {
  readonly #board: Board | undefined;

  constructor(board?: Board) {
    this.#board = board;
  }

  async rows(machine: Machine): Promise<RunEntry[]> {
    const config = machine.remote && this.#board!.config(machine.name!);
    const shell = config ? remoteShell(this.#board!.connection(config)) : localShell;
    const root = machine.roots[0]!;
    const script = `R=${
      remotePath(root)
    };for d in "$R" "$R"/*;do [ -r "$d" -a -x "$d" -o ! -d "$d" ]||printf '%s\\n' "\${d#"$R"}/";done`;
    const closed = (await shell(script).catch(() => "")).split("\n").filter(Boolean);
    if (closed.length === 0) return [];
    const names = closed.slice(0, MAX_NAMED).map((path) => truncateLine(path.replaceAll(/[/`]/g, ""), 60)).join(", ");
    const what = closed[0] === "/"
      ? "The runs folder"
      : closed.length === 1
      ? `The record ${names}`
      : `${closed.length} records, such as ${names},`;
    const look = `ls ${closed[0] === "/" ? "-ld" : "-l"} ${remotePath(root)}`;
    const command = config ? `ssh ${shellWord(config.ssh)} ${shellWord(look)}` : look;
    const reason = `${what} cannot be opened: permission denied. \`${command}\` shows the owner.`;
    return [rowWithoutRecord({ kind: "run", machine, key: "closed", name: "records", health: "unknown", reason })];
  }
}
