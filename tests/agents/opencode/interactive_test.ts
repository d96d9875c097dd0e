import assert from "node:assert/strict";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { adapter } from "../../../src/agents/opencode/interactive.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { stateOf } from "../../support/replay.ts";
import { callsInFull } from "../../support/transcript.ts";

const recording = (name: string) =>
  Deno.readTextFileSync(new URL(`../../../fixtures/interactive/opencode/${name}.jsonl`, import.meta.url))
    .trim().split("\n").map((line) => JSON.parse(line));

/** Translates each event as a hook of its own would, and notes each change of health. */
function follow(events, talk = newTurnState()) {
  let display = "";
  const [healths, answers] = [[], []];
  for (const event of events) {
    assert.ok(adapter.identify(event));
    const turns = new Turns("opencode", talk = JSON.parse(JSON.stringify(talk)));
    adapter.translate(event, turns, { pid: 1 });
    display += encode(turns.take());
    if (turns.answer !== undefined) answers.push(turns.answer);
    const beat = { stand_in: { seat: true }, silent_s: 0, inactive_s: 0, stall_after_s: 300 };
    const heartbeat = { beat, modified: 0, recorder: "alive" };
    const { health } = judgeHealth({ file: { state: stateOf(display) }, modified: 0, heartbeat }, 0, false);
    if (health !== healths.at(-1)) healths.push(health);
  }
  return { healths: healths.join(" "), answers, display, state: stateOf(display) };
}

const event = (type: string, more = {}) => ({ type, properties: { sessionID: "s1", ...more } });
const status = (type: string, sessionID = "s1") => event("session.status", { sessionID, status: { type } });
const step = (reason: string) => event("message.part.updated", { part: { type: "step-finish", reason } });
const error = (name: string) => event("session.error", { error: { name } });
const ofChild = (each) => ({ ...each, parent: "s1", properties: { ...each.properties, sessionID: "s2" } });
const START = [event("ready"), event("prompt", { text: "Go." }), status("busy")];
const END = [event("message.part.updated", { part: { type: "text", text: "Hi." } }), step("stop"), status("idle")];

Deno.test("a real session has the right health through three permissions, Esc, an API error and a recovery", () => {
  const { healths, answers } = follow(recording("turns"));
  assert.equal(
    healths,
    `idle working idle ${"working blocked working idle ".repeat(3)}working idle working failed working idle`,
  );
  assert.deepEqual(answers, [
    ...["Hello from the first turn.", "The allowed job is done.", null, "The typed job is done."],
    ...[null, null, "Recovered."],
  ]);
});

Deno.test("a real resumed session is named at once, and counts only its own usage", () => {
  const events = recording("resumed");
  assert.equal(follow(events.slice(0, 1)).state.session, follow(recording("turns")).state.session);
  const { healths, state } = follow(events);
  assert.deepEqual([healths, state.usage.output], ["idle working idle", 50]);
});

Deno.test("a real question, edit and subagent's permission each block, and the subagent's tokens count", () => {
  const { healths, answers, display, state } = follow(recording("by-hand"));
  assert.equal(healths, `idle ${"working blocked ".repeat(3)}working idle`);
  assert.deepEqual([answers, state.usage.output], [["All painted."], 350]);
  assert.match(display, /\[todo\] 1\/1 active Paint it/);
});

Deno.test("it is not idle before the task on its command line has begun", () => {
  assert.equal(follow([event("ready", { sessionID: undefined, hasTask: true })]).display, "");
});

Deno.test("being ready counts after a start so slow that it raised an alarm", () => {
  const talk = newTurnState();
  new Turns("opencode", talk).askSeen("screen", "input", "no report");
  assert.match(follow([event("ready", { sessionID: undefined })], talk).display, /source=events/);
});

Deno.test("idle does not clear a failure", () => {
  assert.equal(follow([...START, error("APIError"), status("idle"), status("idle")]).healths, "idle working failed");
});

Deno.test("an overflow is a failure unless the context is then compacted", () => {
  const overflow = [...START, error("ContextOverflowError")];
  assert.equal(follow([...overflow, status("idle")]).healths, "idle working failed");
  assert.deepEqual(follow([...overflow, event("session.compacted"), ...END]).answers, ["Hi."]);
});

Deno.test("an ending that is cut short or not known gives no answer", () => {
  assert.equal(follow([...START, END[0], step("length"), status("idle")]).healths, "idle working failed");
  assert.deepEqual(follow([...START, END[0], step("other"), status("idle")]).answers, [null]);
});

Deno.test("it works until a background subagent ends, whose error and words are not its own", () => {
  const events = [...START, ofChild(status("busy")), ...END, ofChild(error("APIError"))];
  assert.equal(follow(events).healths, "idle working");
  const { healths, answers, state } = follow([...events, ...END.map(ofChild)]);
  assert.deepEqual([healths, answers, state.session], ["idle working idle", ["Hi."], "s1"]);
});

Deno.test("a conversation that is left in mid-turn keeps the run working", () => {
  const other = [...START.slice(1), ...END].map((each) => event(each.type, { ...each.properties, sessionID: "s3" }));
  assert.equal(follow([...START, ...other]).healths, "idle working");
  const { healths, state } = follow([...START, ...other, status("idle")]);
  assert.deepEqual([healths, state.session], ["idle working idle", "s3"]);
});

Deno.test("a seat keeps the user's inline settings, and resumes only the session that is asked for", () => {
  const launch = (settings: string) => {
    const command = ["opencode", "-c", "-s", "old", "--agent", "plan"];
    return adapter.launch({ command, cwd: "/", folder: "/a b", hook: ["hook"], resume: "s1", inherited: settings });
  };
  const ours = "file:///a%20b/agent-stream-seat.js";
  const { command, env } = launch('{"plugin":["theirs"],"permission":"ask"}');
  assert.deepEqual(command, ["opencode", "--agent", "plan", "--session", "s1"]);
  assert.deepEqual(JSON.parse(env.OPENCODE_CONFIG_CONTENT), { plugin: ["theirs", ours], permission: "ask" });
  assert.deepEqual(JSON.parse(launch("").env.OPENCODE_CONFIG_CONTENT), { plugin: [ours] });
  assert.match(launch('{ /* mine */ "model": "a/b", }').env.OPENCODE_CONFIG_CONTENT, /mine.*a\/b.*plugin/s);
  assert.throws(() => launch("[]"), /must be a JSON object/);
});

Deno.test("a transcript of the recorded session has the output of its tools", () => {
  assert.deepEqual(callsInFull(follow(recording("turns")).display, recording("turns")), [
    "bash done: (no output)",
    "bash failed: The user rejected permis",
    "bash done: (no output)",
  ]);
});
