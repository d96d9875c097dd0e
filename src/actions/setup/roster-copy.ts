// The roster as another machine gets it.
import { parseTree } from "jsonc-parser";
import { findMember, withAppended, withReplaced } from "../../base/user-files/json-splice.ts";
import { FileProblem, parseUserJson } from "../../base/user-files/read.ts";
import { type RosterEntry, rosterFrom } from "../../store/config/roster-file.ts";

export interface RosterCopy {
  text: string;
  /** The seats that name no machine, neither here nor in the roster that the machine had. */
  runsThereToo: string[];
  /** The seats that the machine had, and that the copy lacks. */
  dropped: string[];
}

/**
 * A seat that names no machine runs wherever a roster has it, so a plain copy would do its task once on every machine.
 * In this copy it is tied to `origin`, unless the `present` roster of `machine` runs it already.
 */
export function rosterFor(machine: string, roster: string, present: string | null, origin: string): RosterCopy {
  const [ours, theirs] = [entriesOf(roster), entriesOf(present)];
  const nodes = findMember(parseTree(roster, [], { allowTrailingComma: true }), "seats")?.children ?? [];
  const runsThereToo: string[] = [];
  let text = roster;
  // From the end, so that no edit moves a seat that is still to come.
  for (const [at, { name, machine }] of [...ours.entries()].reverse()) {
    const node = nodes[at];
    if (machine !== null || node?.type !== "object") continue;
    const written = findMember(node, "machine");
    if (theirs.some((entry) => entry.name === name && entry.machine === null)) runsThereToo.unshift(name);
    else if (!written) text = withAppended(text, node, origin, "machine");
    else if (written.type === "null") text = withReplaced(text, written, origin);
  }
  const dropped = theirs.filter((entry) =>
    entry.seat && (entry.machine ?? machine).toLowerCase() === machine.toLowerCase() &&
    !ours.some(({ name }) => name === entry.name)
  );
  return { text, runsThereToo, dropped: dropped.map(({ name }) => name) };
}

/** A roster that is missing or broken has no seats. */
function entriesOf(text: string | null): RosterEntry[] {
  try {
    return text === null ? [] : rosterFrom("/roster.json", parseUserJson("/roster.json", text));
  } catch (error) {
    if (error instanceof FileProblem) return [];
    throw error;
  }
}
