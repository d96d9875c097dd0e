import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.ts";
import type { AgentSandbox } from "./harness.ts";
import { listed } from "../recorder/interactive/seats.ts";
import { modelTurns, realSeat, testInteractive } from "./interactive-tour.ts";

const shell = (command: string) => ({ name: "run_shell_command", args: { command } });
const trust = (box: AgentSandbox) =>
  void box.write(join(box.home, ".gemini/trustedFolders.json"), JSON.stringify({ [box.project]: "TRUST_FOLDER" }));

testInteractive("gemini", {
  asks: (command) => ({ tools: [shell(command)] }),
  prepare: trust,
  dialog: /1\. Allow once/,
  approve: ["1"],
  interrupt: ["Escape"],
});

Deno.test("a Gemini seat waits at folder trust, then takes long prompts, several calls and a question", async () => {
  const options = [{ label: "Red", description: "warm" }, { label: "Blue", description: "cold" }];
  const questions = [{ question: "Which colour?", header: "Colour", type: "choice", options }];
  const write = { name: "write_file", args: { file_path: "c.txt", content: "first\nsecond" } };
  const turns = [
    { tools: [shell("touch a.txt"), shell("touch b.txt"), write] },
    { tools: [{ name: "ask_user", args: { questions } }] },
    { text: "Red it is." },
  ];
  await using seat = await realSeat("gemini", turns, 30);
  const { box, tmux, becomes, ok } = seat;
  const request = async () => JSON.parse(await ok("explain", "real", "--json")).requests[0].detail.join("\n");
  await tmux.up({ name: "real", agent: "gemini" });
  await eventually(async () => assert.match(await seat.screen(), /1\. Trust folder/), { timeoutMs: 120_000 });
  const { id } = await becomes("blocked");
  await eventually(async () => assert.match(await request(), /trust this folder/));
  assert.doesNotMatch(box.read(box.record(id, "display.txt")), /\[idle\]/);
  assert.equal((await box.run(["send", "real", "Hello"])).code, 1);
  await tmux.run("send-keys", "1");
  await becomes("idle");

  assert.match((await box.run(["send", "real", "!touch no.txt"])).stderr, /Reword it/);
  await eventually(async () => assert.match(await seat.screen(), /Type your/));
  await tmux.run("send-keys", "-l", "my draft");
  await eventually(async () => assert.match(await seat.screen(), /my draft/));
  assert.match((await box.run(["send", "real", "Hello"])).stderr, /not empty/);
  await tmux.run("send-keys", "C-u");

  const long = `${"A line of a long prompt, which is here to fill it.\n".repeat(2000)}The end.`;
  await ok("send", "real", long);
  for (const file of ["a.txt", "b.txt", "c.txt"]) {
    await becomes("blocked");
    assert.match(await request(), /touch b\.txt.*first\nsecond/s, box.read(box.record(id, "display.txt")));
    assert.ok(!existsSync(join(box.project, file)));
    await ok("answer", "real", "allow");
  }
  // Gemini may ask about several calls before it runs any.
  await eventually(() => ["a.txt", "b.txt", "c.txt"].every((file) => existsSync(join(box.project, file))));
  assert.ok(JSON.stringify(box.model.requests).includes(JSON.stringify(long)));
  await eventually(async () => assert.match(await request(), /Which colour\?\n1\. Red: warm/));
  assert.equal((await box.run(["answer", "real", "allow"])).code, 1);
  await tmux.run("send-keys", "1");
  await becomes("idle");
  assert.equal((await ok("read", "real")).trim(), "Red it is.");
});

for (const isSeat of [false, true]) {
  Deno.test(`installed hooks follow Gemini ${isSeat ? "in a seat" : "when it is started by hand"}`, async () => {
    const { error } = modelTurns("gemini");
    const job = shell("touch started; until test -e finish; do sleep 0.1; done");
    const turns = [{ tools: [job] }, { text: "Finished." }, { tools: [shell("touch no.txt")] }, error];
    await using seat = await realSeat("gemini", turns, 120);
    const { box, tmux, becomes, ok } = seat;
    trust(box);
    const settings = () => box.read(join(box.home, ".gemini/settings.json"));
    const before = settings();
    await ok("hook", "install", "--agent", "gemini");
    if (isSeat) await tmux.up({ name: "real", agent: "gemini" });
    else await tmux.run("new-session", "-d", "-x", "120", "-y", "40", "-c", box.project, "gemini");
    const { id } = await becomes("idle");
    await ok("send", id, "Run the job.");
    assert.match((await becomes("blocked")).reason, /touch started/);
    await ok("answer", id, "allow");
    await becomes("working");
    box.write("calc/finish", "");
    assert.equal((await becomes("idle")).state.usage.input, 2000);
    assert.equal((await ok("read", id)).trim(), "Finished.");
    await ok("send", id, "Run another.");
    await becomes("blocked");
    await ok("answer", id, "deny");
    assert.equal((await becomes("idle")).state.result.kind, "cancelled");
    await ok("send", id, "Once more.");
    assert.match((await becomes("failed")).reason, /scripted request was refused/);
    assert.equal((await listed(box)).length, 1);
    assert.equal(box.read(box.record(id, "display.txt")).match(/prompt: Run the job/g)?.length, 1);
    await ok("stop", id);
    await ok("hook", "uninstall", "--agent", "gemini");
    assert.equal(settings(), before);
  });
}

Deno.test("a Gemini seat takes its task, outlives its own restart, and is blocked at its quota dialog", async () => {
  const quota = { error: { status: 429, message: "Quota exceeded, limit: 0" } };
  await using seat = await realSeat("gemini", [{ text: "First." }, { text: "Second." }, quota, quota], 120);
  const { box, tmux, becomes, ok } = seat;
  const shows = (text) => eventually(async () => assert.match(await seat.screen(), text), { timeoutMs: 60_000 });
  trust(box);
  await ok("run", "--interactive", "--detach", "--name", "real", "--agent", "gemini", "--cwd", box.project, "Do it.");
  await ok("wait", "real", "--until", "idle", "--timeout", "120s");
  assert.equal((await ok("read", "real")).trim(), "First.");

  const press = (keys, expected) =>
    eventually(async () => {
      const screen = await seat.screen();
      if (!expected.test(screen)) await tmux.run("send-keys", ...keys);
      assert.match(screen, expected);
    }, { intervalMs: 2000 });
  await press(["-l", "/settings"], /> \/settings/);
  await press(["Enter"], /Search to filter/);
  await tmux.run("send-keys", "-l", "Respect .gitignore");
  await eventually(async () => assert.doesNotMatch(await seat.screen(), /Vim Mode/));
  await press(["Enter"], /Press r to/i);
  await tmux.run("send-keys", "r");
  const pid = await tmux.run("display-message", "-p", "#{pane_pid}");
  await eventually(() => !Deno.readTextFileSync(`/proc/${pid}/cmdline`).startsWith("/bin/sh"), { timeoutMs: 60_000 });
  await shows(/First\.[^]*Type your/);
  await ok("send", "real", "Again.");
  await ok("wait", "real", "--until", "idle", "--timeout", "60s");
  assert.equal((await ok("read", "real")).trim(), "Second.");

  await ok("send", "real", "Once more.");
  assert.match((await becomes("blocked")).reason, /over quota or unavailable/);
  assert.equal((await box.run(["send", "real", "Hello"])).code, 1);
});
