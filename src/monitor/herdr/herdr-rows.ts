import { truncateLine } from "../../base/text/sanitise.ts";
import type { Health } from "../../model/health/health.ts";
import { type Overview, type RowSource, rowWithoutRecord, type RunEntry } from "../entry.ts";
import type { Machine } from "../machine.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { type HerdrAgent, listSessions, type SessionList } from "./agent-list.ts";
import type { Shell } from "./shell.ts";

const ASK_EVERY_MS = 2000;
/** A listing has only one poll, so the first answer is worth a wait. A later one can be left for the next poll. */
const FIRST_PATIENCE_MS = 2500;
const PATIENCE_MS = 250;
const LATE_MS = 5000;

/** Herdr's `done` says that nobody has looked at an idle agent yet, and nothing about how its task went. */
const HEALTH_OF = new Map<string, Health>([
  ["working", "working"],
  ["blocked", "blocked"],
  ["idle", "idle"],
  ["done", "idle"],
]);

interface Seen {
  session: string;
  agent: HerdrAgent;
  /** Herdr gives no times, so this is null until we have seen the status change. */
  since: number | null;
}

/** The agents that Herdr knows on one machine, as rows beside that machine's runs. */
export class HerdrRows implements RowSource {
  readonly #machine: string;
  readonly #shell: Shell;
  readonly #everyMs: number;
  #seen = new Map<string, Seen>();
  /** By session. */
  #problems = new Map<string, string>();
  #asking = false;
  #answeredAt: number | null = null;

  constructor(machine: string, shell: Shell, everyMs: number = ASK_EVERY_MS) {
    this.#machine = machine;
    this.#shell = shell;
    this.#everyMs = everyMs;
  }

  async rows(machine: Machine, runs: Overview): Promise<RunEntry[]> {
    if (machine.name !== this.#machine) return [];
    await this.#refresh();
    const isLate = this.#asking && Math.abs(Date.now() - (this.#answeredAt ?? 0)) > this.#everyMs + LATE_MS;
    const problems = isLate ? new Map([["", "its answer is late"]]) : this.#problems;
    const recorded = new Set(runs.current.flatMap(({ open, state }) => open && state?.session || []));
    const agents = [...this.#seen].filter(([, { agent }]) => !recorded.has(agent.conversation ?? ""));
    return [
      ...[...problems].map(([session, problem]) => problemRow(machine, session, problem)),
      ...agents.map(([key, seen]) => agentRow(machine, key, seen, isLate || problems.has(seen.session))),
    ];
  }

  async #refresh(): Promise<void> {
    if (this.#asking || Math.abs(Date.now() - (this.#answeredAt ?? 0)) < this.#everyMs) return;
    this.#asking = true;
    const answered = listSessions(this.#shell).then((lists) => this.#take(lists));
    await settlesWithin(this.#answeredAt === null ? FIRST_PATIENCE_MS : PATIENCE_MS, answered);
  }

  #take(lists: SessionList[]): void {
    const now = this.#answeredAt = Date.now();
    this.#asking = false;
    const before = this.#seen;
    this.#seen = new Map();
    this.#problems = new Map(lists.flatMap((list) => "problem" in list ? [[list.session, list.problem]] : []));
    for (const [key, seen] of before) {
      // An agent has not gone just because Herdr could not be asked about it.
      const unasked = this.#problems.has("") && !lists.some(({ session }) => session === seen.session);
      if (unasked) this.#problems.set(seen.session, this.#problems.get("")!);
      if (this.#problems.has(seen.session)) this.#seen.set(key, seen);
    }
    for (const { session, ...list } of lists) {
      for (const agent of "agents" in list ? list.agents : []) {
        const key = JSON.stringify([session, agent.terminal]);
        const last = before.get(key);
        const since = !last ? null : last.agent.change === agent.change ? last.since : now;
        this.#seen.set(key, { session, agent, since });
      }
    }
  }
}

function agentRow(machine: Machine, key: string, { session, agent, since }: Seen, isStale: boolean): RunEntry {
  const { pane, program, title, readOffScreen } = agent;
  const who = [program ?? "the agent", pane && `in pane ${pane}`, session && `of session ${session}`];
  const status = agent.status === "done" ? "idle and not yet looked at" : truncateLine(agent.status, 30);
  const health = HEALTH_OF.get(agent.status) ?? "unknown";
  const caveat = readOffScreen && health === "idle" ? ", which is also its guess when it cannot tell" : "";
  const claim = `${truncateLine(who.filter(Boolean).join(" "), 100)} ${isStale ? "was" : "is"} ${status}`;
  return rowWithoutRecord({
    kind: "herdr",
    machine,
    key,
    id: truncateLine(agent.terminal, 80),
    name: truncateLine(agent.name ?? title ?? `${program ?? "agent"} ${pane ?? ""}`, 80),
    health: isStale ? "unknown" : health,
    reason: isStale
      ? `Herdr's opinion is out of date: ${claim}.`
      : `Herdr's opinion${readOffScreen ? ", read off the screen" : ""}: ${claim}${caveat}.`,
    since: isStale ? null : since,
    changed: since,
  });
}

function problemRow(machine: Machine, session: string, problem: string): RunEntry {
  const where = session && ` in session ${truncateLine(session, 40)}`;
  return rowWithoutRecord({
    kind: "herdr",
    machine,
    key: JSON.stringify([session]),
    name: "herdr",
    health: "unknown",
    reason: `Herdr's agents${where} cannot be listed: ${problem.replace(/\.?$/, ".")}`,
  });
}
