import assert from "node:assert/strict";
import { join } from "node:path";
import { eventually } from "../support/eventually.ts";
import { modelTurns, realSeat, testInteractive } from "./interactive-tour.ts";

const { says } = modelTurns("claude");
const calls = (tool: string, input: object, ...before: object[]) => ({ blocks: [...before, { tool, input }] });

function prepare(box, changes = {}) {
  const settings = {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    theme: "dark",
    customApiKeyResponses: { approved: ["dummy-key"], rejected: [] },
    projects: { [box.project]: { hasTrustDialogAccepted: true } },
  };
  box.write(join(box.home, ".claude.json"), JSON.stringify({ ...settings, ...changes }));
}

testInteractive("claude", {
  asks: (command) => calls("Bash", { command }),
  goesOnAfterDenial: true,
  prepare,
  // It tries most refused requests again, with ever fewer features.
  refusal: { message: "Your credit balance is too low to access the Anthropic API.", shown: /credit balance/i },
  dialog: /1\. Yes/,
  approve: ["Enter"],
  interrupt: ["Escape"],
});

Deno.test("claude is blocked at its start-up dialogs, before its hooks and after, and nothing is typed", async () => {
  for (const changes of [{ projects: {} }, { hasSeenAutoDefaultNudge: false }]) {
    await using seat = await realSeat("claude", [], 30);
    prepare(seat.box, changes);
    await seat.tmux.up({ name: "real", agent: "claude" });
    assert.equal((await seat.box.run(["send", "real", "Hello."])).code, 1);
    const { id } = await seat.becomes("blocked");
    assert.equal((await seat.box.run(["answer", "real", "yes"])).code, 1);
    assert.doesNotMatch(seat.box.read(seat.box.record(id, "display.txt")), /\[idle\]/);
  }
});

Deno.test("claude keeps the user's --settings, works on when their Stop hook says so, and waits for a subagent", async () => {
  const helper = {
    description: "Look",
    prompt: "Look around.",
    subagent_type: "general-purpose",
    run_in_background: true,
  };
  const slowly = (text) => ({ ...says(text), delayMs: 4000 });
  await using seat = await realSeat("claude", [
    ...[says("Too soon."), slowly("Really done.")],
    ...[calls("Agent", helper, { text: "I will get help." }), slowly("One."), slowly("Two."), says("Three.")],
  ], 120);
  const { box, ok } = seat;
  prepare(box);
  const once = `test -e ${box.path("stopped")} || { touch ${box.path("stopped")}; echo Go on. >&2; exit 2; }`;
  const settings = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: once }] }] } });
  await seat.tmux.up({ name: "real", agent: "claude", agent_args: ["--settings", settings] });
  const { id } = await seat.becomes("idle");
  for (const [prompt, answer] of [["Do it.", "Really done."], ["Get help.", "Three."]]) {
    await ok("send", "real", prompt);
    await ok("wait", "real", "--until", "idle", "--timeout", "60s");
    assert.equal((await ok("read", "real")).trim(), answer, box.read(box.record(id, "display.txt")));
  }
  assert.match(box.read(box.record(id, "display.txt")), /^I will get help\.$/m);
});

Deno.test("claude that a person started takes an answer to a question, and a long prompt beside their draft", async () => {
  const question = {
    question: "Which one?",
    header: "Db",
    multiSelect: false,
    options: ["A", "B"].map((label) => ({ label, description: label })),
  };
  await using seat = await realSeat("claude", [
    calls("AskUserQuestion", { questions: [question] }),
    says("B it is."),
    says("Read."),
  ], 120);
  const { box, tmux, ok } = seat;
  prepare(box);
  await ok("hook", "install");
  await tmux.run("new-session", "-d", "-c", box.project, "sh", "-c", "claude; sleep 60");
  await seat.becomes("idle");
  await ok("send", "last", "Ask me.");
  assert.match((await seat.becomes("blocked")).reason, /Which one\? \(A \/ B\)/);
  await ok("answer", "last", "B");
  await seat.becomes("idle");
  await tmux.run("send-keys", "-l", "my own draft");
  await eventually(async () => assert.match(await seat.screen(), /my own draft/));
  await ok("send", "last", `${"A line of a long prompt.\n".repeat(4000)}The very end.`);
  await ok("wait", "last", "--until", "idle", "--timeout", "60s");
  assert.match(JSON.stringify(box.model.requests), /The very end/);
  assert.doesNotMatch(JSON.stringify(box.model.requests), /my own draft/);
  await eventually(async () => assert.match(await seat.screen(), /my own draft/));
  await tmux.run("send-keys", "C-u");
  await tmux.run("send-keys", "-l", "/exit");
  await eventually(async () => assert.match(await seat.screen(), /❯\s\/exit/));
  await tmux.run("send-keys", "Enter");
  await seat.becomes("done");
});
