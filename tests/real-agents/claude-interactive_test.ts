import assert from "node:assert/strict";
import { assertRebuilds, becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import { agentSandbox } from "./harness.ts";
import { join } from "node:path";
import { testInteractive } from "./interactive-tour.ts";

testInteractive("claude", {
  asks: (command) => ({ blocks: [{ tool: "Bash", input: { command } }] }),
  goesOnAfterDenial: true,
  agentArgs: ["--permission-mode", "default"],
  prepare: (box) =>
    void box.write(
      join(box.home, ".claude.json"),
      JSON.stringify({
        hasCompletedOnboarding: true,
        theme: "dark",
        customApiKeyResponses: { approved: ["dummy-key"], rejected: [] },
        projects: { [box.project]: { hasTrustDialogAccepted: true } },
      }),
    ),
  dialog: /1\. Yes/,
  approve: ["Enter"],
  interrupt: ["Escape"],
});

const bash = (command: string) => ({ blocks: [{ tool: "Bash", input: { command } }] });
const SCENARIO = {
  turns: [
    bash("touch started; until test -e finish; do sleep 0.1; done"),
    { blocks: [{ text: "All finished." }] },
    bash("touch other.txt"),
    { blocks: [{ text: "This answer arrives slowly. ".repeat(200) }], chunkDelayMs: 300 },
    { blocks: [{ text: "This answer never starts." }], delayMs: 120_000 },
    { error: { status: 400, type: "invalid_request_error", message: "Your credit balance is too low." } },
  ],
};

Deno.test("Claude Code in a 30-column window is blocked at its prompt, then idle by approval or by Esc", async (t) => {
  await using box = await agentSandbox("claude", SCENARIO);
  await using tmux = privateTmux(box);
  box.write(join(box.home, ".tmux.conf"), "set -g default-size 30x40\n");
  box.write(
    join(box.home, ".claude.json"),
    JSON.stringify({
      hasCompletedOnboarding: true,
      theme: "dark",
      customApiKeyResponses: { approved: ["dummy-key"], rejected: [] },
      projects: { [box.project]: { hasTrustDialogAccepted: true } },
    }),
  );
  assert.equal((await box.run(["hook", "install"])).code, 0);
  const up = await tmux.up({ name: "real", agent: "claude" });
  assert.equal(up.code, 0, up.stdout + up.stderr);
  const shows = (text: RegExp) => eventually(async () => assert.match(await tmux.run("capture-pane", "-p"), text));
  const press = (key: string) => tmux.run("send-keys", key);
  const type = async (text: string) => {
    await press("C-u");
    await tmux.run("send-keys", "-l", text);
    await shows(new RegExp(text));
    await press("Enter");
  };
  // A dialog ignores keys in its first moments.
  const answerDialog = async (key: string) => {
    await shows(/1\. Yes/);
    await eventually(async () => {
      if (!/1\. Yes/.test(await tmux.run("capture-pane", "-p"))) return;
      await press(key);
      return false;
    }, { intervalMs: 1000 });
  };
  const { id } = await becomes(box, "idle");
  assert.equal(await tmux.run("display-message", "-p", "#{window_width}"), "30");

  await t.step("an approved command is working while it runs", async () => {
    await type("Run the job");
    assert.match((await becomes(box, "blocked")).reason, /permission: Bash touch started/);
    await answerDialog("Enter");
    await becomes(box, "working");
    box.write("calc/finish", "");
    await becomes(box, "idle");
    assert.equal(box.read(box.record(id, "answer.txt")), "All finished.");
  });
  await t.step("Esc at the prompt", async () => {
    await type("Make another");
    await becomes(box, "blocked");
    await answerDialog("Escape");
    assert.equal((await becomes(box, "idle")).state.result.kind, "cancelled");
  });
  await t.step("Esc during an answer", async () => {
    await type("Explain it");
    await becomes(box, "working");
    await shows(/arrives slowly/);
    await press("Escape");
    await becomes(box, "idle");
  });
  await t.step("Esc before the answer has begun", async () => {
    await type("Think first");
    await becomes(box, "working");
    await eventually(() => JSON.stringify(box.model.requests).includes("Think first"));
    await press("Escape");
    await becomes(box, "idle");
  });
  await t.step("an API error is failed, and /exit does not make it done", async () => {
    await type("Once more");
    assert.match((await becomes(box, "failed")).reason, /balance is too low/i);
    await type("/exit");
    assert.equal((await box.run(["wait", "real", "--until", "done"])).code, 1);
    assert.equal((await becomes(box, "failed")).state.status, "ended");
    await assertRebuilds(box, id);
  });
});
