import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { listed } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import type { AgentSandbox } from "./harness.ts";
import { modelTurns, realSeat, testInteractive } from "./interactive-tour.ts";

const { says } = modelTurns("opencode");
const calls = (tool: string, input: object) => ({ blocks: [{ tool, input }] });
const bash = (command: string) => calls("bash", { command, description: "A job" });

function prepare(box: AgentSandbox) {
  // With any plugin, OpenCode's start waits for npm, which would keep trying the network.
  box.env.npm_config_offline = "true";
  const settings = { permission: { bash: "ask", edit: "ask" } };
  box.write(join(box.home, ".config/opencode/opencode.json"), JSON.stringify(settings));
}

testInteractive("opencode", {
  asks: bash,
  prepare,
  dialog: /Allow/,
  approve: ["Enter"],
  interrupt: ["Escape", "Escape"],
});

Deno.test("a session started by hand is recorded once, with its plan, question, edit and subagent", async () => {
  const options = [{ label: "Red", description: "Warm" }, { label: "Blue", description: "Cold" }];
  await using seat = await realSeat("opencode", [
    calls("todowrite", { todos: [{ content: "Paint it", status: "in_progress", priority: "high" }] }),
    calls("question", { questions: [{ question: "Which colour?", header: "Colour", options }] }),
    calls("write", { filePath: "/home/ada/calc/colour.txt", content: "deep blue\n" }),
    calls("task", { description: "Look", prompt: "Look around.", subagent_type: "general" }),
    bash("touch child.txt"),
    says("The child is done."),
    says("All painted."),
    says("Headless."),
  ], 120);
  const { box, tmux, screen, becomes, ok } = seat;
  prepare(box);
  await ok("hook", "install", "--agent", "opencode");
  await tmux.run(
    "new-session",
    "-d",
    "-x",
    "120",
    "-y",
    "40",
    "-c",
    box.project,
    "opencode -m anthropic/claude-haiku-4-5",
  );
  await eventually(seat.latest, { timeoutMs: 120_000, intervalMs: 500 });
  const { id } = await becomes("idle");
  const request = async () => {
    await becomes("blocked", 180_000);
    return JSON.parse(await ok("explain", id, "--json")).requests[0].detail.join("\n");
  };

  const prompt = `/paint !it @now\n${"many words ".repeat(9500)}the end`;
  await ok("send", id, prompt);
  assert.match(await request(), /Which colour\?\n {2}- Red: Warm/);
  await eventually(async () => assert.match(await screen(), /Which colour/));
  await ok("answer", id, "Blue");
  await eventually(async () => assert.match(await request(), /\+deep blue/));
  await ok("answer", id, "deny", "--message", "Leave that file alone.");
  await eventually(async () => assert.match(await request(), /touch child.txt/));
  await ok("answer", id, "allow");
  await ok("wait", id, "--until", "idle", "--timeout", "60s");
  assert.equal((await ok("read", id)).trim(), "All painted.");
  assert.deepEqual(["child.txt", "colour.txt"].map((file) => existsSync(join(box.project, file))), [true, false]);
  const last = JSON.stringify(box.model.requests.at(-1));
  for (const text of [prompt, '"Blue"', "Leave that file alone.", "claude-haiku-4-5"]) {
    assert.ok(last.includes(JSON.stringify(text).slice(1, -1)), text.slice(0, 40));
  }
  assert.match(box.read(box.record(id, "display.txt")), /Paint it/);

  await tmux.run("send-keys", "C-d");
  await becomes("done");
  const keep = Deno.env.get("KEEP_RECORDS");
  if (keep) cpSync(box.record(""), `${keep}/opencode-by-hand`, { recursive: true });
  await ok("run", "--agent", "opencode", "--check", "Say something.");
  assert.equal((await listed(box)).length, 2);
  await ok("hook", "uninstall", "--agent", "opencode");
  assert.ok(!existsSync(join(box.home, ".config/opencode/plugins/agent-stream.js")));
});
