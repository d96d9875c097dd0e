import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listed } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import { modelTurns, realSeat, testInteractive } from "./interactive-tour.ts";

testInteractive("pi", { prepare() {}, interrupt: ["Escape"] });

const { says } = modelTurns("pi");
const GUARD = `export default (pi) => pi.on("tool_call", async (event, ctx) => {
  if (!await ctx.ui.confirm("Run this command?", event.input.command)) return { block: true, reason: "Refused." };
});`;

Deno.test("pi is blocked at folder trust and at another extension's dialog, and takes any text as text", async () => {
  const turns = [
    { blocks: [{ tool: "bash", input: { command: "touch ran.txt" } }] },
    ...["Ran.", "A.", "B.", "C."].map(says),
  ];
  await using seat = await realSeat("pi", turns, 30);
  const { box, tmux, screen, becomes, ok } = seat;
  box.write("calc/.pi/extensions/guard.js", GUARD);
  await ok("hook", "install", "--agent", "pi");
  await tmux.up({ name: "real", agent: "pi" });
  assert.match((await becomes("blocked")).reason, /trust this folder/);
  assert.equal((await box.run(["send", "real", "Hello."])).code, 1);
  await tmux.run("send-keys", "Enter");
  await becomes("idle");

  await ok("send", "real", "Run it.");
  assert.match((await becomes("blocked")).reason, /Run this command\?/);
  assert.equal((await box.run(["send", "real", "Please stop."])).code, 1);
  assert.equal((await box.run(["answer", "real", "allow"])).code, 1);
  assert.ok(!existsSync(box.path("calc/ran.txt")));
  await tmux.run("send-keys", "Enter");
  await becomes("idle");
  assert.equal((await ok("read", "real")).trim(), "Ran.");

  await tmux.run("send-keys", "-l", "my draft");
  for (const text of ["/quit", "!touch bang.txt", `@${"long ".repeat(20_000)}end`]) {
    await ok("send", "real", text);
    await becomes("idle");
    assert.ok(JSON.stringify(box.model.requests.at(-1)).includes(`"${text}"`));
  }
  assert.match(await screen(), /my draft/);
  assert.doesNotMatch(JSON.stringify(box.model.requests), /my draft/);

  await tmux.run("send-keys", "C-u", "/quit", "Enter");
  const { id } = await becomes("done");
  const events = box.read(box.record(id, "events.jsonl")).trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(events.filter(({ type }) => type === "session_start").length, 1, "the installed extension kept quiet");
  assert.equal(events.at(-1).type, "session_shutdown");
  const keep = Deno.env.get("KEEP_RECORDS");
  if (keep) Deno.copyFileSync(box.record(id, "events.jsonl"), `${keep}/pi-dialog.jsonl`);
});

Deno.test("pi started by hand is recorded through the installed extension, and headless runs are not", async () => {
  await using seat = await realSeat("pi", ["Headless.", "First.", "Second."].map(says), 120);
  const { box, tmux, becomes, ok } = seat;
  await ok("hook", "install", "--agent", "pi");
  assert.match((await box.run(["-p", "Hello."], { program: "pi" })).stdout, /Headless\./);
  assert.deepEqual(await listed(box), []);

  await tmux.run("new-session", "-d", "-c", box.project, "pi");
  const { id } = await becomes("idle");
  await ok("send", id, "One.");
  const first = (await becomes("idle")).state.session;
  await tmux.run("send-keys", "/new", "Enter");
  await eventually(() => assert.notEqual(box.state(id).session, first));
  await ok("send", id, "Two.");
  await becomes("idle");
  assert.equal((await ok("read", id)).trim(), "Second.");
  await tmux.run("kill-window");
  assert.equal((await becomes("done")).id, id);

  await ok("hook", "uninstall", "--agent", "pi");
  assert.ok(!existsSync(join(box.home, ".pi/agent/extensions/agent-stream.js")));
});
