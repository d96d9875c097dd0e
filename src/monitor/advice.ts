// Makes the commands in a sentence of ours work for someone who reads it on another machine.
import { shellWord } from "../base/os/programs.ts";
import type { Machine } from "./machine.ts";

export interface Origin extends Pick<Machine, "name" | "boardFile"> {
  /** The roster that the reader named, if not the default. */
  roster?: string;
  /** The seat that the sentence is about. */
  seat?: string;
}

const COMMAND = /`agent-stream ([a-z]+)((?: [^`]*)?)`/g;
const TAKES_RUN = "answer attach diff discard explain follow merge peek read send state stop wait".split(" ");

/** `text` was worded for the machine `origin`. With no name, that is this one, and only the roster is added. */
export function commandsFromAfar(text: string, { name, boardFile, roster, seat = "" }: Origin): string {
  return text.replace(COMMAND, (whole, command: string, rest: string) => {
    const say = (words: string): string => `\`agent-stream ${command}${words}\``;
    if (command === "fleet") {
      const [, action, named = seat] = /^ (up|status|down|restart)(?: ([\w.-]+))?$/.exec(rest) ?? [];
      if (!action) return whole;
      const there = name === null ? rest : ` ${action} ${name}:${named}${flag("board-file", boardFile)}`;
      return say(there + flag("roster", roster));
    }
    if (name === null) return whole;
    if (command === "doctor") return `${whole} on ${name}`;
    if (command === "queue" && !rest.includes(" --on ")) return say(`${rest} --on ${name}${flag("board", boardFile)}`);
    if (command === "list" && rest === "") return say(` --board${boardFile ? ` ${shellWord(boardFile)}` : ""}`);
    if (!TAKES_RUN.includes(command) || !/^ (?!RUN\b|[\w.-]+:)[\w/']/.test(rest)) return whole;
    return say(` ${name}:${rest.slice(1)}${flag("board", boardFile)}`);
  });
}

/** What the reader chose by a flag, and a command for them to run must therefore repeat. */
export interface Chosen {
  boardFile?: string;
  roster?: string;
  /** What the roster calls this computer. */
  machine?: string;
}

/** `text` was worded for this computer, and its default board and roster. */
export function commandsWithFiles(text: string, { boardFile, roster, machine }: Chosen): string {
  return text.replace(COMMAND, (whole, command: string, rest: string) => {
    const add = (flags: string): string => `${whole.slice(0, -1)}${flags}\``;
    if (command === "setup") return add(flag("board", boardFile));
    if (command !== "fleet") return whole;
    const where = /:| --board\b/.test(rest) ? flag("board-file", boardFile) : flag("machine", machine);
    return add(where + flag("roster", roster));
  });
}

function flag(key: string, value: string | undefined): string {
  return value ? ` --${key} ${shellWord(value)}` : "";
}
