// This machine's share of a command for the whole board.
import { buildName } from "../../base/os/self.ts";
import { FileProblem } from "../../base/user-files/read.ts";
import { defaultRosterPath, readRosterFile, type RosterEntry, rosterFrom } from "../../store/config/roster-file.ts";
import { Fleet } from "./fleet.ts";
import type { Gap, Order, Reply, Step } from "./relay.ts";
import { checkedHere } from "./roster.ts";
import { findGaps } from "./gaps.ts";

/** Acts on this machine's seats in the order's roster. `path` is that roster's, when it is on this machine. */
export async function carryOut(order: Order, path?: string): Promise<Reply> {
  const { action, machine, machines, seats, options } = order;
  const file = path ?? defaultRosterPath();
  const roster = rosterFrom(file, order.roster);
  const copy = path === undefined ? readCopy() : roster;
  const isOnBoard = (name: string): boolean => machines.some((each) => each.toLowerCase() === name.toLowerCase());
  // The board's names outrank whatever a machine calls itself, so that no seat is started on two.
  const claim = (entry: RosterEntry): RosterEntry[] => {
    if (entry.machine !== null) return checkedHere([entry], file, isOnBoard(entry.machine) ? machine : undefined);
    // This machine's timer starts a seat that is tied to none only if its own roster has it.
    return copy?.some(({ name, machine }) => name === entry.name && machine === null) ? checkedHere([entry], file) : [];
  };
  const claims = roster.map(claim);
  const own = claims.flat();
  const steps: Step[] = [];
  const entries = own.filter(({ name }) => seats?.includes(name) ?? true);
  const fleet = new Fleet(entries, (step) => Promise.resolve(void steps.push(step)));
  if (action !== "status" && entries.length > 0) await fleet[action](options);
  const reports = action === "status" || action === "up" ? await fleet.status() : [];

  const gaps: Gap[] = action === "status" || action === "up" ? await findGaps(reports) : [];
  if (copy === null && own.length > 0) gaps.push({ kind: "no-roster" });
  else if (copy && describe(copy.flatMap(claim)) !== describe(own)) gaps.push({ kind: "roster-differs" });
  const owns = claims.flatMap((claimed, at) => claimed.length > 0 ? at : []);
  // A plan holds the whole of the last run, which is of no use elsewhere.
  const bare = steps.map((step) =>
    "plan" in step && step.plan.session !== null ? { ...step, plan: { session: step.plan.session } } : step
  );
  return { version: buildName(), owns, steps: bare, reports, gaps };
}

/** This machine's own roster. A broken one has no seats. */
function readCopy(): RosterEntry[] | null {
  try {
    return readRosterFile(defaultRosterPath());
  } catch (error) {
    if (error instanceof FileProblem) return [];
    throw error;
  }
}

function describe(entries: readonly RosterEntry[]): string {
  return entries.map(({ name, seat }) => JSON.stringify([name, { ...seat, machine: null }])).sort().join();
}
