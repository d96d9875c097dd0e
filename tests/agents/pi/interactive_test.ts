import assert from "node:assert/strict";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { adapter } from "../../../src/agents/pi/interactive.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { stateOf } from "../../support/replay.ts";
import { callsInFull } from "../../support/transcript.ts";

const recording = (name: string) =>
  Deno.readTextFileSync(new URL(`../../../fixtures/interactive/pi/${name}.jsonl`, import.meta.url))
    .trim().split("\n").map((line) => JSON.parse(line));

/** Translates each event as a hook of its own would, and notes each change of health. */
function follow(events) {
  let talk = newTurnState();
  let display = "";
  const [healths, answers] = [[], []];
  for (const event of events) {
    assert.ok(adapter.identify(event));
    const turns = new Turns("pi", talk = JSON.parse(JSON.stringify(talk)));
    adapter.translate(event, turns, { pid: 1 });
    display += encode(turns.take());
    if (turns.answer !== undefined) answers.push(turns.answer);
    const beat = { stand_in: { seat: true }, silent_s: 0, inactive_s: 0, stall_after_s: 300 };
    const heartbeat = { beat, modified: 0, recorder: "alive" };
    const { health } = judgeHealth({ file: { state: stateOf(display) }, modified: 0, heartbeat }, 0, false);
    if (health !== healths.at(-1)) healths.push(health);
  }
  return { healths: healths.join(" "), answers, display, talk, state: stateOf(display) };
}

const event = (type: string, more = {}) => ({ type, session: "s1", model: "m1", ...more });
const reply = (stopReason: string, more = {}) =>
  event("message_end", {
    message: { role: "assistant", content: [{ type: "text", text: "Hi." }], stopReason, ...more },
  });
const START = [event("session_start", { reason: "startup" }), event("agent_start")];
const SETTLED = event("agent_settled");
const [OPEN, CLOSE] = [event("ui_prompt_start", { title: "Go on?" }), event("ui_prompt_end")];

Deno.test("a real session has the right health through an answer, Esc, an API error and a recovery", () => {
  const { healths, answers, state } = follow(recording("turns"));
  assert.equal(healths, "idle working idle working idle working failed working idle");
  assert.deepEqual(answers, ["Hello from the first turn.", null, null, "Recovered."]);
  assert.deepEqual([state.usage.output, state.usage.cost_usd], [100, 0.01272]);
});

Deno.test("a real resumed session is named at once, and counts only its own usage", () => {
  const events = recording("resumed");
  assert.equal(follow(events.slice(0, 1)).state.session, events[0].session);
  assert.equal(follow(recording("turns").slice(0, 1)).state.session, null, "a new one has no file to resume yet");
  const { healths, state } = follow(events);
  assert.deepEqual([healths, state.usage.output], ["idle working idle", 50]);
});

Deno.test("a real extension's dialog is blocked until it closes", () => {
  const { healths, answers } = follow(recording("dialog"));
  assert.deepEqual([healths, answers], ["idle working blocked working idle", ["Ran."]]);
});

Deno.test("an error that is retried is no failure", () => {
  const run = follow([...START, reply("error", { errorMessage: "529" }), event("agent_start"), reply("stop"), SETTLED]);
  assert.equal(run.healths, "idle working idle");
  assert.match(run.display, /\[warn\] 529/);
});

Deno.test("a dialog or another model does not clear a failure, or start work", () => {
  const other = event("model_select", { model: "m2" });
  assert.equal(
    follow([...START, reply("error"), SETTLED, OPEN, CLOSE, other]).healths,
    "idle working failed blocked failed",
  );
  assert.equal(follow([...START, reply("stop"), SETTLED, other]).healths, "idle working idle");
});

Deno.test("a dialog that outlasts its turn stays blocked", () => {
  const events = [...START, reply("stop"), OPEN, SETTLED];
  assert.equal(follow(events).healths, "idle working blocked");
  const { healths, answers, talk } = follow([...events, CLOSE]);
  assert.deepEqual([healths, answers, talk.resting], ["idle working blocked idle", ["Hi."], true]);
});

Deno.test("compacting by hand is work", () => {
  const events = [START[0], event("session_before_compact", { reason: "manual" }), event("session_compact")];
  assert.equal(follow(events).healths, "idle working idle");
});

Deno.test("an ending that is not known leaves it idle, with no success and no answer", () => {
  const { healths, answers, state } = follow([...START, reply("deferred"), SETTLED]);
  assert.deepEqual([healths, answers], ["idle working idle", [null]]);
  assert.notEqual(state.result?.kind, "success");
  assert.match(state.outcome.unconfirmed, /deferred/);
});

Deno.test("Pi is known by its title or its script, and not by a command that mentions it", () => {
  for (const words of [["pi", "", ""], ["pi   "], ["node", "/usr/bin/pi"]]) assert.ok(adapter.isProgram(words));
  for (const words of [["grep", "pi"], ["pip"], ["node", "api"], []]) assert.ok(!adapter.isProgram(words));
});

Deno.test("a resume replaces the flags that choose a session, and keeps the rest", () => {
  const command = ["pi", "--session-id", "mine", "-e", "own.ts", "--", "Go."];
  const launch = (resume) => adapter.launch({ command, cwd: "/", folder: "/f", hook: ["h"], resume }).command.join(" ");
  assert.equal(launch(null), "pi --extension /f/agent-stream.js --session-id mine -e own.ts -- Go.");
  assert.equal(launch("s1"), "pi --extension /f/agent-stream.js --session s1 -e own.ts -- Go.");
});

Deno.test("a transcript of the recorded session has the output of its tools", () => {
  assert.deepEqual(callsInFull(follow(recording("dialog")).display, recording("dialog")), ["bash done: (no output)"]);
});
