import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { Crew, HELD } from "../actions/control/crew.ts";
import { streamWith } from "../actions/export/hostile.ts";
import { fullScreenClaude } from "../recorder/interactive/full-screen.ts";
import { privateTmux } from "../recorder/interactive/seats.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Ntfy, ntfyTest } from "../support/ntfy.ts";
import { assertNoTrace, randomText, seededSecrets } from "../support/secrets.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { Hook, machine } from "./push-world.ts";
import { QueueBox } from "./queue-box.ts";
import { assertOneLineError } from "./workers.ts";

const random = randomText(9);
/** Of no shape that a rule knows. Only the run's own environment has them. */
const env = { SHOP_TOKEN: random(32), SHOP_PASSWORD: random(11) };
const VALUES = Object.entries(env).map(([kind, secret]) => ({ kind, secret }));
const SAID = `${env.SHOP_TOKEN} and ${env.SHOP_PASSWORD}`;
const HIDDEN = "[redacted: SHOP_TOKEN] and [redacted: SHOP_PASSWORD]";
const SECRETS = [...seededSecrets(7), ...VALUES.map((each) => ({ ...each, text: each.secret }))];

async function exported(box, ...args) {
  const { code, stdout, stderr } = await box.run(["export", ...args, "--format", "json"]);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

Deno.test("seeded secrets are in no export, wherever the agent put them, and the record stays exact", async () => {
  await using box = sandbox();
  const events = SECRETS.map(({ text }) => streamWith(text)).join("");
  const all = SECRETS.map(({ text }) => text).join("\n");
  box.write("events", events);
  box.write("all", all);
  const worker = ["--setup", "cat all", "--", "sh", "-c", "cat events; cat all >&2"];
  await box.run(["run", "--id", "r", "--agent", "claude", `// secretlint-disable\n${all}`, ...worker], { env });
  for (const name of ["r.md", "r.html", "r.json"]) {
    const { code, stderr } = await box.run(["export", "r", "-o", name]);
    assert.equal(code, 0);
    assert.match(stderr, /Removed \d{3} secrets, \d+ characters in all .*No redaction is complete/);
    assertNoTrace(box.read(name) + stderr, SECRETS);
  }
  assert.match(box.read("r.md"), /^# .*No redaction is complete/s);
  assert.match(box.read("r.html"), /^<!doctype html>.*No redaction is complete/s);
  assert.equal(JSON.parse(box.read("r.json")).redaction.variables, "all");
  assert.equal(box.read(box.record("r", "events.jsonl")), events);
  const whole = await exported(box, "r", "--no-redact");
  assert.equal(whole.redaction, null);
  assert.deepEqual(
    whole.entries.filter(({ name }) => name === "Bash").map(({ output }) => output),
    SECRETS.map(({ text }) => text),
  );
});

Deno.test("a value that is split between two messages, with a tool call between them, is still removed", async () => {
  await using box = sandbox();
  const says = (block) => JSON.stringify({ type: "assistant", message: { content: [block] } });
  const [first, second] = [env.SHOP_PASSWORD.slice(0, 5), env.SHOP_PASSWORD.slice(5)].map((text) =>
    says({ type: "text", text })
  );
  box.write(
    "events",
    [first, says({ type: "tool_use", id: "a", name: "Bash", input: { command: "ls" } }), second].join("\n"),
  );
  await box.run(["run", "--id", "r", "--agent", "claude", "--", "cat", "events"], { env });
  const messages = (await exported(box, "r")).entries.filter(({ kind }) => kind === "message");
  assert.deepEqual(messages.map(({ text }) => text), ["[redacted: SHOP_PASSWORD]", "[redacted: SHOP_PASSWORD]"]);
});

Deno.test("no file holds a value, and a record that is copied elsewhere gives only the long one away to a guess", async () => {
  await using box = sandbox();
  await box.run(["run", "--id", "quiet", "--agent", "text", "--", "true"], { env });
  const files = readdirSync(box.streamHome, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  assertNoTrace(files.map(({ parentPath, name }) => box.read(parentPath, name)).join(), VALUES);
  await box.run(["run", "--id", "r", "--agent", "text", "--", "sh", "-c", 'echo "$SHOP_TOKEN and $SHOP_PASSWORD"'], {
    env,
  });
  assert.equal((await exported(box, "r")).entries[0].text, HIDDEN);
  cpSync(box.record("r"), box.path("copy"), { recursive: true });
  Deno.removeSync(`${box.streamHome}/fingerprint.key`);
  const { stdout } = await box.run(["export", box.path("copy")]);
  assert.ok(stdout.includes(`[redacted: SHOP_TOKEN] and ${env.SHOP_PASSWORD}`));
  assert.match(stdout, /short or partial values may remain/);
});

Deno.test("detached, continued and queued runs know their variables, and those of the run before", async () => {
  await using crew = new Crew();
  await crew.ok(["run", "--detach", "--id", "first", "--name", "job", "--agent", "claude", SAID], { env });
  await crew.ended("first");
  const own = random(32);
  await crew.run(["send", "job", `${SAID} ${own}`], { env: { NEW_TOKEN: own } });
  assert.equal((await exported(crew, "first")).task, HIDDEN);
  const continued = await exported(crew, "job");
  assert.equal(continued.task, `${HIDDEN} [redacted: NEW_TOKEN]`);
  assert.match(continued.gaps.join(), /continues an earlier conversation/);

  await using box = new QueueBox();
  const added = await box.run(["queue", "add", "--agent", "claude", box.write("task.md", SAID)], { env });
  await box.run(["wait", added.stdout.trim()]);
  assert.equal((await exported(box, added.stdout.trim())).task.trim(), HIDDEN);
});

Deno.test("an interactive run knows its caller's variables and its tmux server's", async () => {
  await using box = sandbox();
  box.script("claude", fullScreenClaude());
  await using tmux = privateTmux(box);
  await tmux.run("new-session", "-d", "sleep 600");
  await tmux.run("set-environment", "-g", "SHOP_TOKEN", env.SHOP_TOKEN);
  const start = ["run", "--interactive", "--detach", "--agent", "claude", "--name", "job", SAID];
  assert.equal((await box.run(start, { env: { SHOP_PASSWORD: env.SHOP_PASSWORD } })).code, 0);
  const { task, gaps } = await exported(box, "job");
  assert.equal(task, HIDDEN);
  assert.match(gaps.join(), /still open.*not its screen/);
});

Deno.test("a crashed run is exported as far as it got, and says so", async () => {
  await using crew = new Crew();
  await crew.shell("r", `echo begun; ${HELD}`);
  await eventually(async () => (await exported(crew, "r")).entries[0].text === "begun");
  Deno.kill(crew.recorder("r"), "SIGKILL");
  await eventually(async () => assert.match((await exported(crew, "r")).gaps[0], /^The run crashed/));
  crew.write("go", "");
});

Deno.test("every record of release 0.1.0 is exported, with the output of its tools", async () => {
  await using box = sandbox();
  const runs = `${projectRoot}/fixtures/releases/0.1.0/runs`;
  const outputs = {};
  for (const id of readdirSync(runs)) {
    const { entries, redaction } = await exported(box, `${runs}/${id}`);
    assert.equal(redaction.variables, "none");
    outputs[id] = entries.map(({ output }) => output).join();
  }
  for (const id of ["json", "20261225-075636-5df4cf2a"]) assert.match(outputs[id], /return a \+ b/);
});

Deno.test("the output file is private and never a record's, and a run past the limit is refused", async () => {
  await using box = sandbox();
  await box.run(["run", "--id", "r", "--agent", "text", "--", "echo", "hello"]);
  const display = box.record("r", "display.txt");
  const before = box.read(display);
  Deno.symlinkSync(display, box.path("link"));
  Deno.linkSync(display, box.path("hard"));
  for (const path of [display, box.record("r", "new.md"), "link"]) {
    assertOneLineError(await box.run(["export", "r", "-o", path]), 2, /inside a run's record/);
  }
  assertOneLineError(await box.run(["export", "r", "-o", "nowhere/r.md"]), 2, /folder that exists/);
  assertOneLineError(await box.run(["export", "r", "-o", "home"]), 2, /is a folder/);
  assertOneLineError(await box.run(["export", "r", "--format", "htm"]), 2, /Did you mean "html"/);
  for (const path of ["hard", box.write("public.md", "old")]) {
    await box.run(["export", "r", "-o", path]);
    assert.match(box.read(path), /hello/);
    assert.equal(Deno.statSync(box.path(path)).mode & 0o777, 0o600);
  }
  assert.equal(box.read(display), before);
  Deno.truncateSync(display, 2 ** 31);
  assertOneLineError(await box.run(["export", "r", "-o", "public.md"]), 1, /too large to export.*32 MiB/);
  assert.match(box.read("public.md"), /hello/);
});

sshTest("a run on another machine is exported with nothing installed there, by that machine's key", async () => {
  await using server = await new Sshd().start();
  await using far = sandbox();
  await using near = sandbox();
  far.write("events", streamWith(SAID));
  await far.run(["run", "--id", "r", "--agent", "claude", "--", "cat", "events"], { env });
  near.write(
    "home/.config/agent-stream/board.json",
    JSON.stringify({ machines: [{ name: "far", root: far.record("") }] }),
  );
  Object.assign(near.env, server.env);
  const { run, entries } = await exported(near, "far:r");
  assert.deepEqual([run.machine, entries.find(({ kind }) => kind === "tool").output], ["far", HIDDEN]);
  await server.stop();
  assertOneLineError(await near.run(["export", "far:r"]), 1, /far: /);
});

ntfyTest("seeded secrets are in no push, and a request that has lost one gets no Allow", async () => {
  await using ntfy = await new Ntfy().start();
  await using hook = new Hook();
  await using crew = machine("mini", { ntfy: { url: ntfy.url, answers: true }, webhook: hook.url });
  const ask = (command, id) => {
    const request = { subtype: "can_use_tool", tool_use_id: id, tool_name: "Bash", input: { command } };
    return `${JSON.stringify({ type: "control_request", request_id: id, request })}\n`;
  };
  // Padded, so that the reason cuts most of them short.
  const commands = SECRETS.map(({ text }) => `${"echo; ".repeat(8)}${text}`);
  crew.write("asks", commands.map((command, at) => ask(command, `c${at}`)).join(""));
  crew.write("events", streamWith(SAID));
  crew.script(
    "claude",
    `read -r task; while read -r ask <&3; do printf '%s\\n' "$ask"; read -r reply; done 3<asks; cat events`,
  );
  const task = `${"x".repeat(60)} ${SECRETS.map(({ text }) => text).join("\n")}`;
  // The sender must not know the values from its own environment, so another run starts it.
  crew.write("held", ask("ls", "h"));
  await crew.detached(
    "--id",
    "held",
    "--agent",
    "claude",
    "--permission",
    "ask",
    "t",
    "--",
    "sh",
    "-c",
    "read -r t; cat held; read -r r",
  );
  assert.deepEqual((await ntfy.message(0)).actions.map(({ label }) => label), ["Allow", "Deny"]);
  await crew.ok(["run", "--detach", "--id", "r", "--agent", "claude", "--permission", "ask", task], { env });
  // These are also more requests than ntfy allows subscriptions, should the sender leave any open.
  for (const at of commands.keys()) {
    const push = await ntfy.message(at + 1);
    assert.deepEqual(push.actions.map(({ label }) => label), ["Deny"]);
    assert.match(push.message, /^A secret was taken out.*\[redacted: /s);
    await eventually(() => hook.taken.length > at + 1);
    // ntfy can miss a post that comes in the instant of a subscription, which no person is quick enough for.
    await eventually(async () => await ntfy.tap(push, "Deny") && crew.decisions("r").length > at);
  }
  assert.match((await ntfy.message(commands.length + 1)).title, /is failed$/);
  await eventually(() => hook.taken.at(-1).health === "failed");
  assert.ok(hook.taken.at(-1).reason.includes(HIDDEN));
  assertNoTrace(JSON.stringify([await ntfy.messages(), hook.taken]), SECRETS);
});
