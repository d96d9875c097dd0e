import assert from "node:assert/strict";
import { adapter } from "../../../src/agents/gemini/interactive.ts";
import { findStartDialog, showsEmptyInput, showsInput, showsPermission } from "../../../src/agents/gemini/screen.ts";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { UNKNOWN_IDENTITY } from "../../../src/model/state/run-state.ts";
import { Tracker } from "../../../src/model/state/tracker.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { sandbox } from "../../support/cli.ts";
import { callsInFull } from "../../support/transcript.ts";

const RECORDING = new URL("../../../fixtures/interactive/gemini/tour.jsonl", import.meta.url);

/** A seat with a real session file. `feed` takes an entry of that file or a title, and gives the health after it. */
function seat() {
  const path = Deno.makeTempFileSync();
  const talk = { ...newTurnState(), own: { session: "s" }, transcript: { path, offset: 0 } };
  const tracker = new Tracker(UNKNOWN_IDENTITY, Date.now());
  const terminal = { title: null, status: null };
  const [answers, told] = [[], []];
  const feed = (event) => {
    if (event.type === "title") terminal.title = event.title;
    else Deno.writeTextFileSync(path, `${JSON.stringify(event)}\n`, { append: true });
    const turns = new Turns("gemini", talk);
    turns.canAnswer = true;
    const poll = () =>
      adapter.poll(turns, { pid: Deno.pid, cwd: "/", folder: "/", startedMs: 0, writtenMs: 0, terminal });
    poll();
    // The pause at start-up is taken as over.
    if (!talk.own.isReady && talk.own.doubtSince) {
      talk.own.doubtSince = 0;
      poll();
    }
    if (turns.answer !== undefined) answers.push(turns.answer);
    const now = Date.now();
    told.push(turns.take());
    tracker.push(told.at(-1), now);
    const heartbeat = { beat: { stand_in: {}, stall_after_s: 600 }, modified: now, recorder: "alive" };
    return judgeHealth({ file: { state: tracker.snapshot() }, modified: now, heartbeat }, now, false).health;
  };
  return { feed, talk, answers, told, tracker, [Symbol.dispose]: () => Deno.removeSync(path) };
}

const title = (title) => ({ type: "title", title });
const prompt = { id: "p", type: "user", content: [{ text: "Go." }] };
const calls = (name, args) => ({
  ...{ id: "m", type: "gemini", model: "g", content: "" },
  toolCalls: [{ id: "c", name, args, status: "scheduled" }],
});

Deno.test("a recorded Gemini seat has the right health at each step", () => {
  using run = seat();
  const healths = Deno.readTextFileSync(RECORDING).trim().split("\n").map((line) => run.feed(JSON.parse(line)));
  assert.deepEqual(healths.filter((health, index) => health !== healths[index - 1]), [
    ...["unknown", "idle", "working", "idle"],
    ...["working", "blocked", "working", "idle"],
    ...["working", "blocked", "idle"],
    ...["working", "blocked", "working", "idle"],
    ...["working", "idle", "working", "failed", "working", "idle"],
  ]);
  assert.deepEqual(run.answers, [
    ...["Hello from the first turn.", "The allowed job is done.", null, "The typed job is done."],
    ...[null, null, "Recovered."],
  ]);
  assert.deepEqual(run.tracker.snapshot().usage, { input: 7000, output: 420, cached: 1400 });
});

Deno.test("a turn that ends with no answer in the file is no success", () => {
  using run = seat();
  const reply = { id: "a", type: "gemini", model: "g", content: "Done." };
  [prompt, reply, title("◇  Ready (calc)"), { ...prompt, id: "q" }, title("✦  Working… (calc)")].forEach(run.feed);
  assert.equal(run.feed(title("◇  Ready (calc)")), "working");
  run.talk.own.doubtSince = 0;
  run.feed(title("◇  Ready (calc)"));
  assert.deepEqual([run.answers, run.tracker.snapshot().result], [["Done.", null], null]);
});

Deno.test("a title that is slow to leave Ready does not end the turn", () => {
  using run = seat();
  [title("◇  Ready (calc)"), prompt].forEach(run.feed);
  run.talk.own.doubtSince = Date.now() - 10_000;
  assert.equal(run.feed(title("◇  Ready (calc)")), "working");
});

Deno.test("an open request becomes unknown, not working, when the title is lost", () => {
  using run = seat();
  [prompt, calls("run_shell_command", { command: "touch a" })].forEach(run.feed);
  assert.equal(run.feed(title("✋  Action Required (calc)")), "blocked");
  assert.equal(run.feed(title(null)), "unknown");
});

Deno.test("a subagent's request, whose text only the screen has, cannot be allowed from outside", () => {
  using run = seat();
  [prompt, calls("invoke_agent", { prompt: "Look." }), title("✋  Action Required (calc)")].forEach(run.feed);
  assert.equal(run.talk.requests[0].terminalOnly, true);
});

Deno.test("a launch keeps the user's own session flag, unless it resumes", () => {
  const launch = (args, resume) =>
    adapter.launch({ command: ["gemini", ...args], cwd: "/nowhere", folder: "/", hook: [], resume }).command.slice(1);
  assert.deepEqual(launch(["-r", "latest"], null), ["-r", "latest"]);
  assert.deepEqual(launch(["-r", "latest", "-m", "x"], "abc"), ["-m", "x", "--resume", "abc"]);
  assert.match(launch([], null).join(" "), / gemini --session-id [\da-f-]{36}$/);
});

Deno.test("a Gemini that refuses its own session id on a restart is resumed, without its task", async () => {
  await using box = sandbox();
  const program = box.script("gemini", 'echo "$@"; case $* in *--resume*) exit 7;; esac; exit $STATUS');
  const { command: [shell, ...args], own: { session } } = adapter
    .launch({ command: [program, "-i", "it's a task", "-m", "x"], cwd: "/", folder: "/", hook: [], resume: null });
  const run = async (STATUS) => {
    const { code, stdout } = await box.run(args, { program: shell, env: { STATUS } });
    return [code, ...stdout.trim().split("\n").slice(1)];
  };
  assert.deepEqual(await run("42"), [42], "with no session, it is some other mistake");
  box.write(`home/.gemini/tmp/calc/chats/session-1-${session.slice(0, 8)}.jsonl`, "");
  assert.deepEqual(await run("0"), [0]);
  assert.deepEqual(await run("42"), [7, `-m x --resume ${session}`]);
});

Deno.test("keys are safe only at the dialog or input box that is at the foot of the screen", () => {
  const dialog = `╭───────────────────╮
│ ? Shell  touch b  │
│ ╭───────────────╮ │
│ │ touch b       │ │
│ ╰───────────────╯ │
│ Allow execution   │
│ of [Shell]?       │
│ ● 1. Allow once   │
│   2. Allow for t… │
╰───────────────────╯
`;
  const input = (text) => `▄▄▄▄▄▄\n > ${text}\n▀▀▀▀▀▀\n workspace\n`;
  const empty = input("  Type your message or\n   @path/to/file");
  assert.ok(showsPermission(input("Go.") + dialog, "run_shell_command touch b"));
  assert.ok(!showsPermission(dialog, "run_shell_command touch a"));
  assert.ok(!showsPermission(dialog + empty, "run_shell_command touch b"));
  assert.equal(findStartDialog(dialog + empty), null);
  assert.ok(showsEmptyInput(dialog + empty) && !showsEmptyInput(empty + dialog) && !showsEmptyInput(input("draft")));
  assert.ok(showsInput(input("Go\n   on."), "Go on.") && !showsInput(input("draft Go on."), "Go on."));
});

Deno.test("a transcript of the recorded session has the output of its tools", () => {
  using run = seat();
  const events = Deno.readTextFileSync(RECORDING).trim().split("\n").map((line) => JSON.parse(line));
  events.forEach(run.feed);
  assert.deepEqual(callsInFull(encode(run.told.flat()), events), [
    "run_shell_command done: <untrusted_context>",
    "run_shell_command failed: [Operation Cancelled] Re",
    "run_shell_command done: <untrusted_context>",
  ]);
});
