import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { eventually } from "../support/eventually.ts";
import { join } from "node:path";
import type { AgentSandbox } from "./harness.ts";
import { realSeat, testInteractive } from "./interactive-tour.ts";

const escalated = (cmd: string) => ({
  name: "exec_command",
  args: { cmd, sandbox_permissions: "require_escalated", justification: "May I?", yield_time_ms: 30_000 },
});

function prepare(box: AgentSandbox, { trusted = true } = {}) {
  const config = join(box.home, ".codex/config.toml");
  const trust = trusted ? `[projects."${box.project}"]\ntrust_level = "trusted"\n` : "";
  box.write(config, `${box.read(config)}${trust}[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"\n`);
}

testInteractive("codex", {
  asks: (command) => ({ tools: [escalated(command)] }),
  prepare,
  dialog: /1\. Yes, proceed/,
  approve: ["y"],
  interrupt: ["Escape"],
});

type Seat = Awaited<ReturnType<typeof realSeat>>;

const shows = (seat: Seat, text: RegExp) => eventually(async () => assert.match(await seat.screen(), text));

Deno.test("a Codex seat waits at folder trust, takes awkward prompts, and has each dialog answered", async (t) => {
  const patch = "*** Begin Patch\n*** Add File: notes.txt\n+a note\n*** End Patch\n";
  await using seat = await realSeat("codex", [
    { text: "That was long." },
    { text: "That was a name." },
    { tools: [{ name: "update_plan", args: { plan: [{ step: "Take notes", status: "in_progress" }] } }] },
    { tools: [{ name: "apply_patch", args: patch }] },
    { text: "Edited." },
    { tools: [escalated("touch one.txt; until test -e two.txt; do sleep 0.1; done"), escalated("touch two.txt")] },
    { text: "Both ran." },
  ], 30);
  const { box, tmux, becomes, ok } = seat;
  const turnEndsWith = async (answer: string) => {
    await becomes("idle", 20_000);
    assert.equal((await ok("read", "real")).trim(), answer);
  };
  prepare(box, { trusted: false });
  await tmux.up({ name: "real", agent: "codex", agent_args: ["-s", "read-only"] });

  await t.step("folder trust is blocked, and never idle", async () => {
    const { id } = await becomes("blocked", 20_000);
    assert.doesNotMatch(box.read(box.record(id, "display.txt")), /\[idle\]/);
    assert.equal((await box.run(["send", "real", "Hello"])).code, 1);
    await tmux.run("send-keys", "Enter");
    await becomes("idle", 20_000);
  });
  await t.step("a command or a draft is refused, and 100 kB or a file's name arrives as text", async () => {
    assert.match((await box.run(["send", "real", "!touch no.txt"])).stderr, /as a command/);
    await tmux.run("send-keys", "-l", "my draft");
    await shows(seat, /my draft/);
    assert.match((await box.run(["send", "real", "Hello"])).stderr, /left a draft/);
    await tmux.run("send-keys", "C-u");
    for (const [text, answer] of [["A long line.\n".repeat(8000) + "End.", "long"], ["@calc", "a name"]]) {
      await ok("send", "real", text);
      await turnEndsWith(`That was ${answer}.`);
      assert.ok(JSON.stringify(box.model.requests).includes(JSON.stringify(text)));
    }
  });
  await t.step("an edit is shown whole, and allowed", async () => {
    await ok("send", "real", "Take notes.");
    await becomes("blocked", 20_000);
    assert.match(await ok("explain", "real"), /\+a note/);
    await ok("answer", "real", "allow");
    await turnEndsWith("Edited.");
    assert.equal(box.read("calc/notes.txt"), "a note\n");
    assert.match(box.read(box.record((await seat.latest()).id, "display.txt")), /Take notes\n/);
  });
  await t.step("two dialogs in a row are two requests", async () => {
    await ok("send", "real", "Run both.");
    for (const _ of [1, 2]) {
      await becomes("blocked", 20_000);
      if ((await box.run(["answer", "real", "allow"])).code === 0) continue;
      // Codex showed the second command first, so nothing was pressed, and the request was put right.
      assert.match((await becomes("blocked")).reason, /touch two.txt/);
      await ok("answer", "real", "allow");
    }
    await turnEndsWith("Both ran.");
  });
});

Deno.test("a Codex that was started by hand is recorded through installed hooks", async () => {
  await using seat = await realSeat("codex", [
    { tools: [escalated("touch one.txt; until test -e finish; do sleep 0.1; done")] },
    { text: "It ran." },
    { error: { status: 400, type: "invalid_request_error", message: "The scripted request was refused." } },
    { text: "Headless." },
  ], 120);
  const { box, tmux, becomes, ok } = seat;
  prepare(box);
  await ok("hook", "install", "--agent", "codex");
  await tmux.run("new-session", "-d", "-x", "120", "-y", "40", "-c", box.project, "codex");
  await shows(seat, /Trust all/);
  await tmux.run("send-keys", "Down", "Enter");
  await shows(seat, /Ask Codex/);
  await tmux.run("send-keys", "-l", "Run the job.");
  await shows(seat, /Run the job/);
  await tmux.run("run-shell", "sleep 0.4", ";", "send-keys", "Enter");
  const { id, reason } = await becomes("blocked", 20_000);
  assert.match(reason, /touch one\.txt/);
  await shows(seat, /Yes, proceed/);
  await tmux.run("send-keys", "y");
  await becomes("working", 20_000);
  box.write("calc/finish", "");
  await becomes("idle", 20_000);
  assert.equal((await ok("read", id)).trim(), "It ran.");
  await ok("send", id, "Once more.");
  assert.match((await becomes("failed", 20_000)).reason, /scripted request was refused/);

  await ok("run", "--agent", "codex", "--id", "headless", "Hello");
  assert.equal(JSON.parse(await ok("list", "--json")).length, 2);
  await ok("stop", id);
  await ok("hook", "uninstall", "--agent", "codex");
  const hooks = join(box.home, ".codex/hooks.json");
  assert.ok(!existsSync(hooks) || !box.read(hooks).includes("agent-stream"));
});
