/** same-answers.ts local|ssh SEED STEPS: changes a runs folder at random, and compares each answer with a full read. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { allEntries, BoardMonitor, localRuns, runsMeantBy, someLocalRuns } from "../../../src/monitor/board-monitor.ts";
import { foldedTotal, type Overview, type RunEntry } from "../../../src/monitor/entry.ts";
import { LocalMachine } from "../../../src/monitor/local-machine.ts";
import type { Machine, RecordSnapshot } from "../../../src/monitor/machine.ts";
import { chooseRun, newestNamed } from "../../../src/store/record/choose-run.ts";
import { homeFolder } from "../../../src/store/record/layout.ts";
import { shortId } from "../../../src/store/record/run-id.ts";
import { RunNames } from "../../../src/store/record/run-names.ts";
import { Dice } from "../../faults/fuzz-mutate.ts";
import { Far } from "../ssh/far.ts";
import { NAMES, SESSIONS, World } from "./world.ts";

const NEWEST = 10;
const SEATS = NAMES.slice(0, 2);
const FOLDING = { newest: NEWEST, seats: () => Promise.resolve({ names: SEATS, isStart }) };

/** Stands for the header's word that the fleet started a run. */
function isStart({ file }: RecordSnapshot): boolean {
  return file.state?.session === SESSIONS[1];
}

/** The runs that `decideRestart` can look at, for each seat that has no open run. */
function seatRuns(all: readonly RunEntry[]): RunEntry[] {
  const start = ({ state }: RunEntry) => Date.parse(state!.started_at!);
  return SEATS.flatMap((seat) => {
    const own = all.filter(({ name }) => name === seat);
    const calm = own.filter(({ health, snapshot }) => ["done", "cancelled"].includes(health) && isStart(snapshot!));
    return own.some(({ open }) => open) ? [] : own.filter((run) => start(run) >= Math.max(...calm.map(start)));
  });
}

function rows(entries: readonly RunEntry[]): string[] {
  return entries.map(({ snapshot, name, health, reason, needsPerson }) =>
    [snapshot?.dir, name, health, reason, needsPerson].join(" | ")
  );
}

/** All that a table, a heading or a seat takes from an overview. */
function seen(overview: Overview) {
  const all = allEntries(overview);
  const sum = (value: (entry: RunEntry) => unknown, field: Parameters<typeof foldedTotal>[1]) =>
    all.reduce((total, entry) => total + Number(value(entry) ?? 0), foldedTotal(overview, field));
  return {
    current: rows(overview.current),
    newest: rows(overview.history.slice(0, NEWEST)),
    seats: rows(seatRuns(all)),
    runs: sum(() => 1, "runs"),
    done: sum(({ health }) => health === "done", "done"),
    cancelled: sum(({ health }) => health === "cancelled", "cancelled"),
    tokens: sum(({ state }) => state?.counts.tokens, "tokens"),
    dollars: sum(({ state }) => state?.usage?.cost_usd, "dollars").toFixed(6),
  };
}

/** A new viewer and one that has watched all along, against one that reads every record. */
async function compareViewers(machine: () => Machine, watcher: BoardMonitor): Promise<void> {
  const expected = seen(await new BoardMonitor([machine()]).once());
  const folded = await new BoardMonitor([machine()]).fold(FOLDING).once();
  assert.deepEqual(seen(folded), expected);
  foldedLooks += Number(foldedTotal(folded, "runs") > 50);
  // A watcher on this computer looks at its ended records a hundred at a time.
  for (let poll = 0; poll < (watcher.machines[0].remote ? 0 : 4); poll++) await watcher.once();
  assert.deepEqual(seen(await watcher.once()), expected);
}

/** What `MACHINE:RUN` takes from the runs. */
async function compareMeant(machine: () => Machine): Promise<void> {
  const all = allEntries(await new BoardMonitor([machine()]).once());
  const id = dice.pick(all.map(({ snapshot }) => basename(snapshot!.dir)).sort());
  const word = dice.pick([dice.pick(NAMES), "last", id, shortId(id), id.slice(0, -2), id.slice(0, 10), "job-"]);
  const choose = (entries: RunEntry[]): string => {
    const runs = entries.map(({ snapshot, name, state }) => (
      { id: basename(snapshot!.dir), name, started: Date.parse(state?.started_at ?? "") || 0 }
    )).sort((a, b) => a.id < b.id ? -1 : 1);
    try {
      return chooseRun(word, runs, { place: "", lister: "" }).id;
    } catch (error) {
      return String(error);
    }
  };
  assert.equal(choose(await runsMeantBy(word, [machine()])), choose(all), word);
}

function compareNames(world: World): void {
  const runs = readdirSync(world.runs).flatMap((id) => {
    const header = { ...world.read(id, "launch"), ...world.read(id, "header") };
    if (!header.created) return [];
    const exact = Number(Deno.readTextFileSync(`${world.runs}/${id}/timing.txt`).split(/\s/)[1]);
    const stated = Date.parse(header.created);
    return { id, name: header.name ?? null, started: Math.min(Math.max(exact, stated), stated + 999) };
  });
  for (const name of NAMES) assert.equal(new RunNames("identity").newest(name)?.id, newestNamed(name, runs)?.id, name);
  const names = new Set(runs.flatMap(({ name }) => name ?? []));
  assert.deepEqual(new RunNames("identity").names("").sort(), [...names].sort());
  const all = new RunNames("every").all();
  assert.deepEqual(all.map(({ id }) => id).sort(), readdirSync(world.runs).sort());
  assert.equal(new RunNames("identity").newest("last")?.id, newestNamed("last", all)?.id);
}

/** What `send` and the timer take from the runs. */
async function compareActions(): Promise<void> {
  const [session] = SESSIONS;
  const some = await someLocalRuns({ session, seats: FOLDING.seats, check: "identity" });
  const all = await localRuns();
  const facts = (runs: RunEntry[]) =>
    [...seatRuns(runs), ...runs.filter(({ state }) => state?.session === session)].map(({ snapshot, health, state }) =>
      `${snapshot!.dir} ${health} ${state!.usage?.cost_usd}`
    )
      .sort();
  assert.deepEqual(facts(some), facts(all));
}

const [where, seed, steps] = Deno.args;
const dice = new Dice(Number(seed));
let foldedLooks = 0;
await using server = where === "ssh" ? await new Far().start() : null;
const world = new World(dice, server ? `${server.home}/.agent-stream` : homeFolder(), `${homeFolder()}/index`);
const machine = (): Machine => server?.watch().machine ?? new LocalMachine([world.runs]);
await world.age();
const watcher = new BoardMonitor([machine()]).fold(FOLDING);
try {
  for (let step = 0; step < Number(steps); step++) {
    if (!server) compareNames(world), await compareActions();
    await compareViewers(machine, watcher);
    await compareMeant(machine);
    dice.several(server ? 12 : 6, () => world.changeRecords());
    if (dice.below(3) === 0) world.damageIndexes();
    if (dice.below(2) > 0) await world.age();
    else if (server) await new BoardMonitor([machine()]).fold(FOLDING).once();
  }
  assert.ok(foldedLooks > Number(steps) / 2, `only ${foldedLooks} looks were folded`);
  await watcher.once();
  watcher.unfold();
  for (let poll = 0; poll < 4; poll++) await watcher.once();
  assert.deepEqual(
    rows(allEntries(await watcher.once())),
    rows(allEntries(await new BoardMonitor([machine()]).once())),
  );
} catch (cause) {
  throw new Error(`after:\n${world.story.slice(-15).join("\n")}`, { cause });
}
