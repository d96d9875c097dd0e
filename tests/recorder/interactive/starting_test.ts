import assert from "node:assert/strict";
import { adapter } from "../../../src/agents/gemini/interactive.ts";
import { adapter as pi } from "../../../src/agents/pi/interactive.ts";
import { newTurnState } from "../../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../../src/agents/interactive/turns.ts";
import { followTask } from "../../../src/recorder/interactive/awaited-task.ts";
import { followScreen } from "../../../src/recorder/interactive/screen-alarm.ts";
import { StartWatch } from "../../../src/recorder/interactive/start-watch.ts";

const dialog = (text) => `╭──────╮\n│ ${text} │\n╰──────╯`;

function tell(talk, moves) {
  const turns = new Turns("gemini", talk);
  moves(turns);
  return JSON.stringify(turns.take());
}

Deno.test("a silent start is held up only once it has drawn something and gone quiet", () => {
  const watch = new StartWatch(0);
  const at = (seconds, cpuMs, screen = "Pick one") => {
    watch.noteCpu(cpuMs, seconds * 1000);
    return watch.seemsHeld(screen, seconds * 1000);
  };
  assert.deepEqual([at(10, 0), at(14, 0), at(26, 5000), at(30, 7000)], [false, false, false, false]);
  assert.deepEqual([at(34, 7010, "\n"), at(38, 7020)], [false, true]);
  assert.deepEqual([at(42, 9000), at(46, 11_000, "Loading")], [true, false]);
});

Deno.test("the alarm for silence gives way to the dialog that then appears, and leaves nothing calm", () => {
  const talk = newTurnState();
  const show = (screen, seemsHeld) => tell(talk, (turns) => followScreen(turns, screen, adapter, seemsHeld));
  assert.equal(show("Loading", false), "[]");
  assert.match(show("Loading", true), /no report/);
  assert.match(show(dialog("Do you trust the files?"), true), /whether to trust/);
  assert.deepEqual([talk.requests.length, show(dialog("Do you trust the files?"), true)], [1, "[]"]);
  show("Loading", false);
  assert.deepEqual([talk.requests, talk.source], [[], "none"]);
});

Deno.test("a quota dialog blocks a turn for as long as it shows", () => {
  const talk = newTurnState();
  tell(talk, (turns) => turns.prompted("Go."));
  const show = (screen) => tell(talk, (turns) => followScreen(turns, screen, adapter, false));
  assert.match(show(dialog("● 1. Keep trying 2. Stop")), /quota/);
  const terminal = { title: "✦  Working…", status: null };
  tell(talk, (turns) => adapter.poll(turns, { pid: Deno.pid, cwd: "/", terminal }));
  assert.equal(talk.requests.length, 1);
  show("Thinking");
  assert.deepEqual([talk.requests, talk.source, talk.resting], [[], "events", false]);
});

Deno.test("a task that a ready agent leaves lying for a minute is a failure", () => {
  const talk = { ...newTurnState(), awaitedTask: { readyMs: null } };
  assert.doesNotMatch(tell(talk, (turns) => turns.endTurn()), /idle/);
  assert.equal(tell(talk, followTask), "[]");
  talk.awaitedTask.readyMs -= 61_000;
  assert.match(tell(talk, followTask), /task was not taken/);
});

Deno.test("a Pi that reports before its trust dialog is seen to have gone is idle, and stays so", () => {
  const talk = newTurnState();
  const show = (screen, seemsHeld) => tell(talk, (turns) => followScreen(turns, screen, pi, seemsHeld));
  assert.match(show("Trust project folder?", false), /whether to trust/);
  tell(talk, (turns) => pi.translate({ type: "session_start", reason: "startup", session: "s", mailbox: "m" }, turns));
  assert.deepEqual([show("Ready", false), show("Ready", true)], ["[]", "[]"]);
  assert.deepEqual([talk.requests, talk.source, talk.resting], [[], "events", true]);
});
