import assert from "node:assert/strict";
import { Presenter } from "../../../src/ui/cards/presenter.ts";
import type { RunState } from "../../../src/model/state/run-state.ts";
import { hashText, pickCallsign } from "../../../src/ui/theme/callsign.ts";
import { endingEgg, type ListedRun, rowEgg, titleEgg } from "../../../src/ui/theme/easter-eggs.ts";
import { EGGS } from "../../../src/ui/theme/theme.ts";
import { activities, STARTED, stateAfter } from "../cards/samples.ts";
import { fixtureLook, uncoloured } from "./samples.ts";

const look = fixtureLook();
const MINUTE = 60_000;
const ERROR = "[error] no\n";

function streamEggs(lines: string, themed = look) {
  const pane = uncoloured(new Presenter({ look: themed, width: 80, home: null }).push(activities(lines)));
  return pane.split("\n").map((row) => row.slice(2)).filter((text) => EGGS.some((id) => id === text));
}

function ended(outcome: string, { errors = 0, tools = 0, done = 0, total = 0, seconds = 5 } = {}): RunState {
  const plan = Array.from(
    { length: total },
    (_, at) => `[todo] ${at + 1}/${total} ${at < done ? "done" : "pending"} x\n`,
  );
  const lines = `${plan.join("")}${"[tool] Bash\n[done] Bash\n".repeat(tools)}${ERROR.repeat(errors)}`;
  return { ...stateAfter(`${lines}[end] ${outcome} exit 0\n`), elapsed_s: seconds };
}

Deno.test("each stream egg fires on its condition and not otherwise", () => {
  const retry = "[wait] retry overloaded\n";
  const cases: [string, string[]][] = [
    [ERROR.repeat(2), []],
    [ERROR.repeat(3), ["error_streak"]],
    [ERROR.repeat(7), ["error_streak"]],
    [`${ERROR}${ERROR}[done] Bash\n${ERROR}`, []],
    [`${ERROR.repeat(3)}[done] Bash\n${ERROR.repeat(3)}`, ["error_streak", "error_streak"]],
    ["[run] result success (5ms, 2 turns, 1 denied)\n", ["three_laws"]],
    ["[run] result success (5ms, 2 turns, 0 denied)\n", []],
    ["[run] result success (5ms, 2 turns)\n", []],
    [`${retry}${retry}[wait] permission Bash\n`, []],
    [`${retry}[done] Bash\n${retry.repeat(4)}`, ["chaotic_era"]],
    ["[wait] compacting now\n".repeat(2), ["spice", "spice"]],
    ["[note] compacting\n", []],
  ];
  for (const [lines, eggs] of cases) {
    assert.deepEqual(streamEggs(lines), eggs, lines);
    assert.deepEqual(streamEggs(lines, fixtureLook({}, { eggs: false })), []);
  }
});

Deno.test("each ending egg fires on its condition and not otherwise", () => {
  const cases: [RunState, string | null][] = [
    [ended("success"), null],
    [ended("failed", { seconds: 86_400 }), "sol"],
    [ended("failed", { seconds: 86_399 }), null],
    [ended("failed", { done: 2, total: 4 }), "seldon_crisis"],
    [ended("error", { done: 2, total: 4 }), "seldon_crisis"],
    [ended("failed", { done: 2, total: 5 }), null],
    [ended("cancelled", { done: 2, total: 4 }), null],
    [ended("success", { errors: 10 }), "bugs"],
    [ended("failed", { errors: 10 }), null],
    [ended("success", { done: 5, total: 5 }), "amaze"],
    [ended("success", { done: 4, total: 4 }), null],
    [ended("success", { done: 5, total: 6 }), null],
    [ended("success", { done: 5, total: 5, errors: 1 }), null],
    [ended("failed", { tools: 42 }), "answer_42"],
    [ended("failed", { tools: 41 }), null],
    [ended("failed", { tools: 43 }), null],
    [ended("success", { errors: 9 }), "science_it"],
    [ended("success", { errors: 3 }), "science_it"],
    [ended("success", { errors: 2 }), null],
    [ended("success", { seconds: 3600 }), "seldon_approves"],
    [ended("success", { seconds: 3599 }), null],
    [stateAfter("[tool] Bash\n".repeat(42)), null],
  ];
  cases.forEach(([state, egg], at) => assert.equal(endingEgg(state, look, "pane"), egg, `case ${at}`));
  assert.equal(endingEgg(ended("success", { errors: 3 }), look, "watcher"), null);
});

Deno.test("the first ending egg that has text wins, and sols are counted from one", () => {
  const state = ended("success", { seconds: 2 * 86_400, tools: 42 });
  assert.equal(endingEgg(state, fixtureLook({ eggs: { sol: "sol {sol}", answer_42: "x" } }), "pane"), "sol 3");
  assert.equal(endingEgg(state, fixtureLook({ eggs: { sol: "", answer_42: "x" } }), "pane"), "x");
});

Deno.test("midnight is for the watcher, and for a run that crossed it", () => {
  const at = (day: number, hour: number) => new Date(2026, 0, day, hour).toISOString();
  const overnight = { ...ended("failed"), started_at: at(1, 23), ended_at: at(2, 1) };
  assert.equal(endingEgg(overnight, look, "watcher"), "midnight");
  assert.equal(endingEgg(overnight, look, "pane"), null);
  assert.equal(endingEgg({ ...overnight, started_at: at(2, 0) }, look, "watcher"), null);
});

const running: ListedRun = { open: true, changed: STARTED, clockOffset: 0, state: stateAfter("[tool] Bash\n") };
const over = (outcome: string, changed = STARTED) => ({ ...running, open: false, changed, state: ended(outcome) });

Deno.test("a row's egg needs an open run that has not changed for ten minutes", () => {
  const waiting = { ...running, state: stateAfter("[wait] permission Bash\n") };
  const later = STARTED + 10 * MINUTE;
  assert.deepEqual([waiting, running, over("success")].map((run) => rowEgg(run, later, look)), [
    "litany",
    "dark_forest",
    null,
  ]);
  assert.deepEqual([waiting, running].map((run) => rowEgg(run, later - 1, look)), [null, null]);
});

Deno.test("each title egg fires on its condition and not otherwise", () => {
  const egg = (current: ListedRun[], past: ListedRun[], minutes: number) =>
    titleEgg(current, past, STARTED + minutes * MINUTE, look);
  const pair = (outcome: string, gapMs: number) => [over("success", STARTED + gapMs), over(outcome)];
  const two = [running, running];
  assert.equal(egg([running], [], 30), "wallfacer");
  assert.equal(egg([running], [], 29), null);
  assert.equal(egg(two, [], 30), null);
  assert.equal(egg(two, pair("success", 10_000), 59), "fist_my_bump");
  assert.equal(egg(two, pair("success", 11_000), 59), null);
  assert.equal(egg(two, pair("failed", 1000), 59), null);
  assert.equal(egg(two, pair("success", 1000), 61), null);
  assert.equal(egg([], [over("failed")], 1), "dead_channel");
  assert.equal(egg([], [], 1), null);
});

Deno.test("a callsign comes from the hash of the id, unless the id holds 1701", () => {
  const id = "20260101-120000-0a1b2c3d";
  assert.equal(hashText(id), 3826482238);
  assert.equal(pickCallsign(id, look)?.text, "O-3");
  assert.equal(pickCallsign(id, look)?.paint("x"), "\x1b[32mx\x1b[0m");
  assert.equal(pickCallsign(id, fixtureLook({ features: {} })), null);
  const eggs = { callsign_1701: "FLAGSHIP" };
  assert.equal(pickCallsign("a-1701", fixtureLook({ eggs }))?.text, "FLAGSHIP");
  assert.match(pickCallsign("a-1702", fixtureLook({ eggs }))!.text, /^[A-P]-[1-9]$/);
  assert.match(pickCallsign("a-1701", fixtureLook({ eggs }, { eggs: false }))!.text, /^[A-P]-[1-9]$/);
});
