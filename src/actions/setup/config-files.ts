// What a machine's board file, roster and config.json should say, given what they say now.
import { parseTree } from "jsonc-parser";
import { asObject } from "../../base/json/narrow.ts";
import { findMember, withAppended, withReplaced } from "../../base/user-files/json-splice.ts";
import { FileProblem, parseUserJson, readUserJson, readUserText } from "../../base/user-files/read.ts";
import type { MachineConfig } from "../../store/config/board-file.ts";
import { defaultRosterPath, readRosterFile } from "../../store/config/roster-file.ts";
import { readUserConfig, userConfigPath } from "../../store/config/user-config.ts";

/** What this computer hands to the others. */
export interface SharedConfig {
  roster: string | null;
  /** The seats that name no machine. */
  untied: string[];
  /** The notification settings, as they are written. */
  settings: Record<string, unknown>;
}

/** Throws when a file is broken, so that it is not spread. */
export function readSharedConfig(): SharedConfig {
  const seats = readRosterFile(defaultRosterPath()) ?? [];
  const known = readUserConfig();
  const written = Object.entries(asObject(readUserJson(userConfigPath())));
  return {
    roster: readUserText(defaultRosterPath()),
    untied: seats.filter(({ machine }) => machine === null).map(({ name }) => name),
    settings: Object.fromEntries(written.filter(([key]) => Object.hasOwn(known, key))),
  };
}

/** A board file in which the machine is `local` under these entries' names only. Other machines stay on it. */
export function withOwnNames(text: string | null, own: readonly MachineConfig[]): string {
  const machines = listedMachines(text);
  const names = own.map(({ name }) => name);
  const localNames = machines.filter(({ local }) => local === true).map(({ name }) => name);
  if (localNames.length === names.length && names.every((name) => localNames.includes(name))) return text!;
  const entries = own.map(({ name, root, herdr }) => ({
    name,
    local: true,
    ...root && { root },
    ...herdr && { herdr },
  }));
  const others = machines.filter(({ name, local }) => local !== true && !names.includes(name as string));
  return `${JSON.stringify({ machines: [...entries, ...others] }, null, 2)}\n`;
}

function listedMachines(text: string | null): Record<string, unknown>[] {
  try {
    const { machines } = asObject(parseUserJson("board.json", text ?? "{}"));
    return Array.isArray(machines) ? machines.map(asObject).filter(({ name }) => typeof name === "string") : [];
  } catch {
    // A broken board is replaced like any other that lacks the name, and kept as a copy.
    return [];
  }
}

/** A config.json with these settings in it. Its other keys and its comments stay. Throws for a broken one. */
export function withSettings(path: string, original: string | null, settings: Record<string, unknown>): string {
  let text = original?.trim() ? original : "{}\n";
  const present = asObject(parseUserJson(path, text));
  for (const [key, value] of Object.entries(settings)) {
    const root = parseTree(text, [], { allowTrailingComma: true })!;
    if (root.type !== "object") throw new FileProblem(path, "must hold an object, in { }.");
    const node = findMember(root, key);
    if (!node) text = withAppended(text, root, value, key);
    else if (JSON.stringify(present[key]) !== JSON.stringify(value)) text = withReplaced(text, node, value);
  }
  return text;
}
