/** Entries and a watcher model to look at, with no disk and no terminal. */
import { type Health, isAlarm } from "../../../src/model/health/health.ts";
import { byUrgency, type RunEntry } from "../../../src/monitor/entry.ts";
import { LocalMachine } from "../../../src/monitor/local-machine.ts";
import type { Machine } from "../../../src/monitor/machine.ts";
import type { RunIdentity } from "../../../src/model/state/run-state.ts";
import { listView } from "../../../src/ui/watch/list-view.ts";
import { initialModel, type Settings } from "../../../src/ui/watch/model.ts";
import { overlayView } from "../../../src/ui/watch/overlay-view.ts";
import { type Message, update } from "../../../src/ui/watch/update.ts";
import { context, STARTED, stateAfter } from "../cards/samples.ts";

export const NOW = STARTED + 90_000;
const machine = new LocalMachine(["/runs"]);

/** Stands for a machine elsewhere, and is never polled. */
export const machineNamed = (name: string) => ({ name }) as Machine;

export function entry(id: string, health: Health, identity: Partial<RunIdentity> = {}, lines = ""): RunEntry {
  const state = stateAfter(lines, { id, name: id, agent: "claude", ...identity });
  return {
    key: `/runs/${id}`,
    kind: "run",
    machine,
    id,
    name: state.name,
    health,
    reason: `It is ${health}.`,
    since: STARTED,
    changed: STARTED,
    clockOffset: 0,
    open: ["working", "blocked", "stalled", "idle"].includes(health),
    needsPerson: isAlarm(health),
    state,
    snapshot: { dir: `/runs/${id}`, file: { state }, json: null, modified: STARTED, heartbeat: null },
  };
}

export function watching(width = 80, height = 24, settings: Partial<Settings> = {}) {
  let now = NOW;
  let model = initialModel({ ...context({ colour: true }), places: ["/runs"], ...settings }, NOW);
  const send = (message: Message) => {
    const [next, effect] = update(model, message, { width, height, now });
    model = next;
    return effect;
  };
  const rows = () => model.overlay ? overlayView(model, model.overlay, width, height) : listView(model, width, height);
  return {
    rows,
    text: () => rows().join("\n").replace(/\x1b\[[\d;]*m/g, ""),
    selected: () => model.rows[model.cursor]?.entry?.id,
    opened: () => model.opened,
    wait: (ms: number) => (now += ms, send({ kind: "tick" })),
    poll: (current: RunEntry[], history: RunEntry[] = []) =>
      send({ kind: "polled", overview: { current: current.toSorted(byUrgency), history } }),
    press: (...keys: string[]) => keys.map((key) => send({ kind: "key", key })).at(-1),
  };
}
