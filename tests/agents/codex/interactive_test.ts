import assert from "node:assert/strict";
import { isTerminalProgram, seatCommand } from "../../../src/agents/codex/command-line.ts";
import { adapter } from "../../../src/agents/codex/interactive.ts";
import { holdsText, isInputEmpty, showsApproval } from "../../../src/agents/codex/screen.ts";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { stateOf } from "../../support/replay.ts";
import { callsInFull } from "../../support/transcript.ts";

const recording = (name: string) =>
  Deno.readTextFileSync(new URL(`../../../fixtures/interactive/codex/${name}.jsonl`, import.meta.url))
    .trim().split("\n").map((line) => JSON.parse(line));

/**
 * Plays Codex: each entry is added to a real session file, or becomes the terminal's status, and the adapter then
 * looks. Entries go to the file that `file` names. `history` is in the main file before the seat starts.
 */
function follow(events, history = []) {
  const folder = Deno.makeTempDirSync();
  const write = (entry) => {
    const path = `${folder}/rollout-${entry.file ?? "main"}.jsonl`;
    Deno.writeTextFileSync(path, `${JSON.stringify(entry)}\n`, { append: true });
    return path;
  };
  const startedMs = history.length > 0 ? Date.parse(history.at(-1).timestamp) + 1 : 0;
  const agent = { pid: Deno.pid, startedMs, terminal: { title: null, status: null } };
  let talk = { ...newTurnState(), own: { announces: true } };
  let display = "";
  const [healths, answers] = [[], []];
  const name = (path: string, turns: Turns) =>
    adapter.translate({ hook_event_name: "SessionStart", transcript_path: path }, turns, agent);
  const old = history.map(write)[0];
  for (const event of events) {
    const turns = new Turns("codex", talk = JSON.parse(JSON.stringify(talk)));
    if (old) name(old, turns);
    if (event.type === "program_status") agent.terminal.status = event;
    else if (event.type.startsWith("agent-stream/")) adapter.translate(event, turns, agent);
    else if (event.type === "session_meta") name(write(event), turns);
    else write(event);
    adapter.poll(turns, agent);
    display += encode(turns.take());
    if (turns.answer !== undefined) answers.push(turns.answer);
    const beat = { stand_in: { seat: true }, silent_s: 0, inactive_s: 0, stall_after_s: 300 };
    const heartbeat = { beat, modified: 0, recorder: "alive" };
    const { health } = judgeHealth({ file: { state: stateOf(display) }, modified: 0, heartbeat }, 0, false);
    if (health !== healths.at(-1)) healths.push(health);
  }
  Deno.removeSync(folder, { recursive: true });
  return { healths: healths.join(" "), answers, display, talk, state: stateOf(display) };
}

const entry = (type: string, payload: object, file?: string) => ({ timestamp: "2027-01-01", type, payload, file });
const event = (type: string, more = {}, file?: string) => entry("event_msg", { type, ...more }, file);
const status = (state: string, change: number, kind = null) => ({ type: "program_status", state, change, kind });
const START = [status("idle", 1), entry("session_meta", { id: "main" }), event("task_started", { turn_id: "t1" })];

Deno.test("a real session has the right health through three dialogs, Esc, an API error and a recovery", () => {
  const { healths, answers, state } = follow(recording("turns"));
  const asked = "working blocked working idle";
  assert.match(
    healths,
    new RegExp(
      `^idle working idle ${asked} working blocked (working )?idle ${asked} working idle working failed working idle$`,
    ),
  );
  assert.deepEqual(answers, [
    ...["Hello from the first turn.", "The allowed job is done.", null, "The typed job is done."],
    ...[null, null, "Recovered."],
  ]);
  assert.deepEqual([state.usage.input, state.usage.output], [7000, 350]);
});

Deno.test("a resumed session is idle once it is ready, and replays nothing", () => {
  const history = recording("turns").filter((each) => each.timestamp);
  const { healths, answers, state, display } = follow([status("idle", 1)], history);
  assert.deepEqual([healths, answers, state.session], ["idle", [], history[0].payload.id]);
  assert.doesNotMatch(display, /usage|Hello/);
});

Deno.test("it works until its subagent ends", () => {
  const turn = [
    ...START,
    entry("session_meta", { id: "sub", source: { subagent: { thread_spawn: {} } } }, "sub"),
    event("task_started", {}, "sub"),
    event("task_complete", { turn_id: "t1", last_agent_message: "Started." }),
  ];
  assert.equal(follow(turn).healths, "idle working");
  const { healths, answers } = follow([...turn, event("task_complete", { last_agent_message: "Mine." }, "sub")]);
  assert.deepEqual([healths, answers], ["idle working idle", ["Started."]]);
});

Deno.test("a question is blocked with its choices, and an unknown ending is no success", () => {
  const questions = [{ question: "Which?", options: [{ label: "Red" }] }];
  const call = {
    type: "function_call",
    call_id: "c",
    name: "request_user_input",
    arguments: JSON.stringify({ questions }),
  };
  const asked = follow([...START, entry("response_item", call), status("blocked", 2, "question")]);
  assert.equal(asked.healths, "idle working blocked");
  assert.match(asked.display, /input: Which\?.*Red/);
  assert.match(follow([...START, event("turn_aborted", { reason: "novel" })]).display, /"novel", which/);
});

Deno.test("a seat keeps the user's flags, and a resume replaces only the choice of session", () => {
  const seat = (line: string, resume = null) => seatCommand(line.split(" "), resume).join(" ");
  assert.equal(seat("codex -s read-only -- exec"), "codex --no-daemon -s read-only -- exec");
  assert.equal(seat("codex --remote unix://"), "codex --remote unix://");
  assert.equal(seat("codex resume --last -p work", "ID"), "codex resume ID --no-daemon -p work");
  const lines = ["codex -p exec", "node /bin/codex", "codex -m x exec", "codex app-server", "cat codex"];
  assert.deepEqual(lines.map((line) => isTerminalProgram(line.split(" "))), [true, true, false, false, false]);
});

Deno.test("keys go only to the dialog of that very command, and text only to an empty input box", () => {
  const dialog = "Would you like to run the\nfollowing command?\n$ touch\na.txt\n› 1. Yes, proceed (y)\n" +
    "2. No (esc)\nPress enter to confirm or\nesc to cancel";
  const box = (text: string) => `${"─".repeat(30)}\n› ${text}\n${"─".repeat(30)}\nGPT-5.5`;
  const approves = (screen: string, command: string) => showsApproval(screen, { command, text: "" });
  assert.ok(approves(dialog, "touch a.txt"));
  assert.ok(!approves(dialog, "touch a.txt; rm b") && !approves(dialog, "touch"));
  assert.ok(!approves(`${dialog}\n${box("")}`, "touch a.txt"), "a dialog that is only quoted");
  const empty = box("Ask Codex to do anything");
  assert.deepEqual([empty, box("a draft"), `${empty}\n${dialog}`].map(isInputEmpty), [true, false, false]);
  assert.ok(holdsText(box("Hello\nthere"), "Hello there") && !holdsText(box("draft Hello"), "Hello"));
});

Deno.test("a transcript of the recorded session has the output of its tools", () => {
  assert.deepEqual(callsInFull(follow(recording("turns")).display, recording("turns")), [
    "shell done: ",
    "shell failed: Wall time: 2.2 seconds",
    "shell done: ",
  ]);
});

Deno.test("a request that guessed the wrong one of two commands gives way to the right one, and stays blocked", () => {
  const call = (id: string) =>
    entry("response_item", {
      type: "function_call",
      call_id: id,
      name: "exec_command",
      arguments: JSON.stringify({ cmd: `touch ${id}`, sandbox_permissions: "require_escalated" }),
    });
  const guessed = [...START, call("one"), call("two"), status("blocked", 2, "permission")];
  assert.equal(follow(guessed).state.requests[0].text, "shell touch one");
  const { healths, state } = follow([...guessed, { type: "agent-stream/other-dialog", request: "r1", call: "two" }]);
  assert.deepEqual(state.requests.map(({ id, text }) => [id, text]), [["r2", "shell touch two"]]);
  assert.equal(healths, "idle working blocked");
});
