import { ancestry, isSameProcess } from "../../base/processes/lookup.ts";
import { listFolder, readRegularFile } from "../../base/os/files.ts";
import { pointersFolder } from "../../store/record/layout.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";
import { SEAT_VARIABLE } from "./find-record.ts";
import { DETACHED, TREE_VARIABLE } from "../../base/processes/tree-variable.ts";

/** The record of the interactive agent that this process descends from, if there is one. */
export function findEnclosingAgent(): string | null {
  // A notifier is started by the agent's hook, but speaks for the person.
  if (Deno.env.get(TREE_VARIABLE) === DETACHED) return null;
  return Deno.env.get(SEAT_VARIABLE) || findHandStartedAgent();
}

/** An agent that a person started has no mark to pass on, but its hooks leave a pointer named PLACE.PID.START. */
function findHandStartedAgent(): string | null {
  const names = listFolder(pointersFolder()).map(({ name }) => name).filter((name) => !name.endsWith(".lock"));
  if (names.length === 0) return null;
  for (const ancestor of ancestry(Deno.ppid)) {
    const own = names.filter((name) => name.split(".")[1] === String(ancestor.pid));
    // What also has pointers by session merely ran a hook, and may be the person's own shell.
    for (const name of own.some((each) => each.split(".").length > 3) ? [] : own) {
      const dir = readRegularFile(`${pointersFolder()}/${name}`, 4096).text;
      if (dir && isSameProcess(ancestor, readHeartbeat(dir)?.beat ?? null)) return dir;
    }
  }
  return null;
}
