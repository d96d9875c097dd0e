import assert from "node:assert/strict";
import { adapter } from "../../../src/agents/copilot/interactive.ts";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { stateOf } from "../../support/replay.ts";
import { callsInFull } from "../../support/transcript.ts";

const recording = (name: string) =>
  Deno.readTextFileSync(new URL(`../../../fixtures/interactive/copilot/${name}.jsonl`, import.meta.url))
    .trim().split("\n").map((line) => JSON.parse(line));

/** Writes entries to a real session file, polls after each with the pause that followed it, and notes each health. */
function follow(events, history = []) {
  const home = Deno.makeTempDirSync();
  const session = events.find((event) => event.sessionId).sessionId;
  const path = `${home}/session-state/${session}/events.jsonl`;
  const lines = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  let written = [...history];
  let display = "";
  const [healths, answers] = [[], []];
  Deno.mkdirSync(`${home}/session-state/${session}`, { recursive: true });
  Deno.writeTextFileSync(path, lines(written));
  Deno.env.set("COPILOT_HOME", home);
  try {
    const { own } = adapter.launch({ command: ["copilot"], folder: home, hook: ["true"], resume: session });
    let talk = { ...newTurnState(), own };
    for (const [at, event] of events.entries()) {
      const turns = new Turns("copilot", talk = JSON.parse(JSON.stringify(talk)));
      if (event.type) {
        const parent = written.findIndex(({ id }) => id === event.parentId);
        const isRewind = JSON.stringify(event).includes('["rewind"]') && parent < written.length - 1;
        written = [...isRewind ? written.slice(0, parent + 1) : written, event];
        Deno.writeTextFileSync(isRewind ? `${path}.new` : path, lines(written));
        if (isRewind) Deno.renameSync(`${path}.new`, path);
        const next = events.slice(at + 1).find(({ type }) => type);
        const pause = next ? Date.parse(next.timestamp) - Date.parse(event.timestamp) || 0 : 60_000;
        Deno.utimeSync(path, new Date(), new Date(Date.now() - pause));
        adapter.poll(turns, {});
      } else if (adapter.identify(event)) adapter.translate(event, turns, {});
      display += encode(turns.take());
      if (turns.answer !== undefined) answers.push(turns.answer);
      if (display === "") continue;
      const beat = { stand_in: { seat: true }, silent_s: 0, inactive_s: 0, stall_after_s: 300 };
      const heartbeat = { beat, modified: 0, recorder: "alive" };
      const { health } = judgeHealth({ file: { state: stateOf(display) }, modified: 0, heartbeat }, 0, false);
      if (health !== healths.at(-1)) healths.push(health);
    }
    return { healths: healths.join(" "), answers, display, state: stateOf(display) };
  } finally {
    Deno.env.delete("COPILOT_HOME");
    Deno.removeSync(home, { recursive: true });
  }
}

const entry = (type: string, data = {}, agentId?: string) => ({ type, data, agentId });
const START = [{ ready: true, sessionId: "s1" }, entry("user.message", { content: "Go" })];
const reply = (content: string, agentId?: string) => [
  entry("assistant.turn_start", {}, agentId),
  entry("assistant.message", { content, toolRequests: [] }, agentId),
  entry("assistant.turn_end", {}, agentId),
];
const STOP = [entry("hook.start", { hookType: "agentStop" }), entry("hook.end")];

Deno.test("a real session has the right health through three requests, Esc, an API error and a recovery", () => {
  const { healths, answers, state } = follow(recording("turns"));
  const asks = "working blocked working idle";
  assert.equal(healths, `idle working idle ${asks} ${asks} ${asks} working idle working failed working idle`);
  assert.deepEqual(answers, [
    ...["Hello from the first turn.", "The allowed job is done.", null, "The typed job is done."],
    ...[null, null, "Recovered."],
  ]);
  assert.equal(state.usage.output, 350);
});

Deno.test("a real resumed session replays no history, and counts only its own usage", () => {
  const { healths, answers, state } = follow(recording("resumed"), recording("turns").filter(({ type }) => type));
  assert.deepEqual([healths, answers, state.usage.output], ["idle working idle", ["I am back."], 50]);
});

Deno.test("it is working until a background subagent has ended, whose words are not the answer", () => {
  const waiting = [...START, entry("subagent.started", {}, "a"), ...reply("Started."), ...STOP];
  assert.equal(follow(waiting).healths, "idle working");
  const { healths, answers } = follow([...waiting, ...reply("Found it.", "a")]);
  assert.deepEqual([healths, answers], ["idle working idle", ["Started."]]);
});

Deno.test("it is working while a stop hook runs, and idle after a reply even if no hook does", () => {
  assert.equal(follow([...START, ...reply("Hi."), STOP[0]]).healths, "idle working");
  assert.deepEqual(follow([...START, ...reply("Hi.")]).answers, ["Hi."]);
});

Deno.test("a reply that was cut off, or an ending that is not known, is no success", () => {
  for (const finishReason of ["length", "something_new"]) {
    const usage = entry("session.usage_record", { usage: { initiator: "user", finishReason } });
    const [start, ...rest] = reply("Half");
    assert.deepEqual(follow([...START, start, usage, ...rest, ...STOP]).answers, [null]);
  }
});

Deno.test("the plan follows its SQL from one look to the next", () => {
  const sql = (toolCallId: string, query: string) => [
    entry("tool.execution_start", { toolCallId, toolName: "sql", arguments: { query } }),
    entry("tool.execution_complete", { toolCallId, success: true }),
  ];
  const { display } = follow([
    ...START,
    ...sql("1", "INSERT INTO todos (id, title) VALUES ('a', 'Add sub')"),
    ...sql("2", "UPDATE todos SET status = 'done' WHERE id = 'a'"),
  ]);
  assert.match(display, /pending.*Add sub\n.*done.*Add sub/);
});

/** A terminal that always shows this, and the keys that were pressed in it. */
function terminal(screen: string) {
  const pressed = [];
  const press = (keys, isSafe) => isSafe(screen) ? pressed.push(keys) : assert.fail("not safe");
  return { pressed, link: { refresh: () => ({ requests: [{}] }), screen: () => screen, press, paste: press } };
}

const dialog = (command: string, choices: string) =>
  `╭───╮\n│ ╭──╮ │\n│ │ ${command} │ │\n│ ╰──╯ │\n│ Do you want to run this command? │\n${choices}\n╰───╯`;
const CHOICES = "│ ❯ 1. Yes │\n│ │\n│   2. No, and tell Copilot │";

Deno.test("keys go only to the dialog of that very command, and only to approve it this once", async () => {
  const allow = async (screen: string) => {
    const { pressed, link } = terminal(screen);
    await adapter.answer({ command: "touch a" }, { how: "allow" }, link).catch(() => {});
    return pressed.join();
  };
  const screens = [
    dialog("touch a", CHOICES),
    dialog("rm b; touch a", CHOICES),
    dialog("touch a", CHOICES.replace("Yes", "Yes, always")),
    dialog("touch a", "│   1. Yes │\n│ ❯ 2. I am typing │"),
  ];
  assert.deepEqual(await Promise.all(screens.map(allow)), ["1", "", "", ""]);
});

Deno.test("text that Copilot would run as a command is refused before any key", async () => {
  const { pressed, link } = terminal(`${"─".repeat(30)}\n❯\n${"─".repeat(30)}\n Interactive`);
  for (const text of ["/clear", " !rm x", "& do it", "Exit"]) {
    await assert.rejects(adapter.prompt(text, link), /command/);
  }
  assert.deepEqual(pressed, []);
});

Deno.test("a transcript of the recorded session has the output of its tools", () => {
  assert.deepEqual(callsInFull(follow(recording("turns")).display, recording("turns")), [
    "bash done: <shellId: 0 completed wi",
    "bash interrupted: undefined",
    "bash done: <shellId: 2 completed wi",
  ]);
});
