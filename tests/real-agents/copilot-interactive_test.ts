import assert from "node:assert/strict";
import { join } from "node:path";
import type { AgentSandbox } from "./harness.ts";
import { modelTurns, realSeat, testInteractive } from "./interactive-tour.ts";
import { listed } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";

const call = (name: string, args: object) => ({ tools: [{ name, args }] });
const bash = (command: string) => call("bash", { command, description: "Run the job" });
const trust = (box: AgentSandbox) =>
  void box.write(join(box.home, ".copilot/config.json"), JSON.stringify({ trustedFolders: [box.project] }));

testInteractive("copilot", {
  asks: bash,
  prepare: trust,
  dialog: /1\. Yes/,
  approve: ["1"],
  interrupt: ["Escape", "Escape"],
});

const { says } = modelTurns("copilot");

Deno.test("a Copilot seat is blocked at folder trust, and takes drafts, long text, edits and questions", async (t) => {
  await using seat = await realSeat("copilot", [
    call("create", { path: "new.txt", file_text: "the new line\n" }),
    call("ask_user", { message: "Which?", requestedSchema: { properties: { pick: { type: "string", enum: ["A"] } } } }),
    says("Thanks."),
    says("That was long."),
  ], 30);
  const { box, tmux, screen, becomes, ok } = seat;
  const asked = () => JSON.stringify(box.model.requests);
  const detail = async () => JSON.parse(await ok("explain", "real", "--json")).requests[0].detail.join("\n");
  await tmux.up({ name: "real", agent: "copilot" });

  await t.step("it is never idle before the folder is trusted", async () => {
    await eventually(async () => assert.match((await becomes("blocked")).reason, /trust/), { timeoutMs: 60_000 });
    assert.doesNotMatch(box.read(box.record((await seat.latest()).id, "display.txt")), /\[idle\]/);
    await tmux.run("send-keys", "Enter");
    await becomes("idle");
  });
  await t.step("a command is refused, a draft is set aside, and an edit is denied with a message", async () => {
    assert.equal((await box.run(["send", "real", " !touch ran.txt"])).code, 1);
    await tmux.run("send-keys", "-l", "my draft");
    await eventually(async () => assert.match(await screen(), /my draft/));
    await ok("send", "real", "Look at @calc.py");
    await becomes("blocked");
    assert.match(await detail(), /\+the new line/);
    await ok("answer", "real", "deny", "--message", "Not that file, please, but some other one.");
    await eventually(() => asked().includes("Not that file, please, but some other one."));
    assert.equal(await box.changes(), "");
  });
  await t.step("a question is blocked until it is answered at the keyboard", async () => {
    await eventually(async () => assert.equal(await detail(), "Which?\npick\n- A"));
    await eventually(async () => assert.match(await screen(), /❯ A/));
    await tmux.run("send-keys", "Enter");
    await becomes("idle");
    assert.match(await screen(), /❯ my draft/);
    assert.ok(!asked().includes("my draft"));
  });
  await t.step("a prompt of 100 kB is taken whole", async () => {
    const text = Array.from({ length: 2500 }, (_, at) => `line ${at} of a prompt that goes on and on`).join("\n");
    await ok("send", "real", text);
    await becomes("idle");
    assert.ok(asked().includes(JSON.stringify(text).slice(1, -1)));
  });
});

Deno.test("installed hooks record a Copilot that was started by hand, and a headless run only once", async () => {
  await using seat = await realSeat("copilot", [says("Headless."), bash("touch a.txt"), says("By hand.")], 120);
  const { box, tmux, becomes, ok } = seat;
  trust(box);
  await ok("hook", "install", "--agent", "copilot");
  await ok("run", "--agent", "copilot", "Say it.");
  assert.equal((await listed(box)).length, 1);
  await tmux.run("new-session", "-d", "-c", box.project, "copilot --interactive 'Make a file.'");
  const { id } = await becomes("blocked");
  await ok("answer", id, "allow");
  await becomes("idle");
  assert.equal((await ok("read", id)).trim(), "By hand.");
  await tmux.run("send-keys", "-l", "/exit");
  await eventually(async () => assert.match(await seat.screen(), /❯ \/exit/));
  await tmux.run("send-keys", "Enter");
  await becomes("done");
  await ok("hook", "uninstall", "--agent", "copilot");
  assert.deepEqual([...Deno.readDirSync(join(box.home, ".copilot/hooks"))], []);
});
