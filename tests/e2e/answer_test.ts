import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { peerCommand, peerLog } from "../support/acp-peer.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { assertOneLineError } from "./workers.ts";

Deno.test("a run blocks on each request until it is allowed, denied or answered, and every answer is recorded", async () => {
  await using crew = new Crew();
  await crew.asking("r", "ask-one ask-two question");
  const waited = await crew.run(["wait", "r"]);
  assert.equal(waited.code, 3);
  assert.match(waited.stdout, /r blocked: .*command: rm ask-one\n.*agent-stream answer r --request r1 allow/s);
  assertOneLineError(await crew.run(["answer", "r", "yes"]), 2, /allow or deny/);
  assert.match(await crew.ok(["answer", "r", "allow"]), /^allowed r1: Bash command: rm ask-one\n$/);

  await crew.asked("r", "r2");
  assertOneLineError(await crew.run(["answer", "r", "--request", "r1", "allow"]), 1, /already allowed.* r2 is open/);
  assertOneLineError(await crew.run(["answer", "r", "--request", "r3", "allow"]), 1, /no open request "r3"/);
  await crew.ok(["answer", "r", "deny", "--message", 'use "staging"']);

  await crew.asked("r", "r3");
  assertOneLineError(await crew.run(["answer", "r", "allow"]), 2, /is a question/);
  await crew.ok(["answer", "r", "mul,", "please"]);
  assert.equal((await crew.ended("r")).outcome.kind, "success");

  const [allowed, denied, replied] = crew.decisions("r");
  assert.deepEqual(allowed, { behavior: "allow", updatedInput: { command: "rm ask-one" } });
  assert.deepEqual(denied, { behavior: "deny", message: 'use "staging"' });
  assert.deepEqual(replied.updatedInput.answers, { "Which one?": "mul, please" });
  assert.deepEqual(["r1", "r2", "r3"].map((id) => crew.json("r", `control/${id}.json`).how), [
    "allow",
    "deny",
    "reply",
  ]);
  assertOneLineError(await crew.run(["answer", "r", "allow"]), 1, /is done, so there is nothing to answer/);
});

Deno.test("under allow and deny nobody is asked or notified of a request, and a question is declined", async () => {
  await using crew = new Crew();
  await Promise.all(["allow", "deny"].map(async (policy) => {
    const options = ["--permission", policy, "--notify", `echo $AGENT_STREAM_HEALTH >> ${policy}.log`];
    await crew.ok(["run", "--id", policy, "--agent", "claude", ...options, "ask-one question"]);
    assert.deepEqual(crew.decisions(policy).map(({ behavior }) => behavior), [policy, "deny"]);
    await eventually(() => assert.equal(crew.read(`${policy}.log`), "done\n"));
  }));
});

Deno.test("of several answers at once exactly one counts, and none lands on the next request", async () => {
  await using crew = new Crew();
  await crew.asking("r", "ask-one ask-two");
  const words = ["allow", "deny", "allow", "deny"];
  const outcomes = await Promise.all(words.map((word) => crew.run(["answer", "r", "--request", "r1", word])));
  assert.deepEqual(outcomes.map(({ code }) => code).sort(), [0, 1, 1, 1]);
  await crew.asked("r", "r2");
  assertOneLineError(await crew.run(["answer", "r", "--older-than", "1h", "allow"]), 1, /newer than this answer/);
  const winner = words[outcomes.findIndex(({ code }) => code === 0)];
  assert.deepEqual(crew.decisions("r").map(({ behavior }) => behavior), [winner]);
});

Deno.test("time spent waiting for a person is not idleness, however the answer is picked up", async () => {
  await using crew = new Crew();
  await crew.asking("r", "ask-one ask-two", "--idle-timeout", "2s");
  await eventually(() => crew.json("r", "heartbeat.json").silent_s > 2.5);
  // With no knock, the recorder finds it at a beat.
  Deno.renameSync(crew.write("answer", '{"how":"allow"}'), crew.write(crew.record("r", "control/r1.json"), ""));
  await crew.asked("r", "r2");
  await crew.ok(["answer", "r", "allow"]);
  assert.equal((await crew.ended("r")).outcome.kind, "success");
});

Deno.test("an ACP agent is allowed and denied, and the person learns that it takes no message", async () => {
  await using crew = new Crew();
  const peer = peerCommand(crew, { speaks: [1], steps: [{ run: "make" }, { run: "make install" }] });
  await crew.detached("--id", "r", "--agent", "acp", "--permission", "ask", "build it", "--", ...peer);
  await crew.asked("r", "r1");
  await crew.ok(["answer", "r", "allow"]);
  await crew.asked("r", "r2");
  assert.match(await crew.ok(["answer", "r", "deny", "--message", "no"]), /make install.*no way to receive it/);
  await crew.ended("r");
  assert.deepEqual(peerLog(crew).filter((line) => line.startsWith("permission")), [
    "permission allow_once",
    "permission reject_once",
  ]);
});

Deno.test("answer refuses inside a run, but works from the notifier of a detached one", async () => {
  await using crew = new Crew();
  await crew.asking("r", "ask-one");
  const boss = await crew.run(["run", "--agent", "text", "--", executable(), "answer", "r", "allow"]);
  assert.equal(boss.code, 1);
  assert.match(boss.stdout, /approvals\s+stay/);
  assert.deepEqual(crew.decisions("r"), []);

  const relay = `[ $AGENT_STREAM_HEALTH = blocked ] && '${executable()}' answer "$AGENT_STREAM_RUN" --request r1 allow`;
  await crew.detached("--id", "relayed", "--agent", "claude", "--permission", "ask", "--notify", relay, "ask-one");
  assert.equal((await crew.ended("relayed")).outcome.kind, "success");
});

Deno.test("an agent that cannot ask is pointed to its ACP route, and a run that has not asked says so", async () => {
  await using crew = new Crew();
  const refused = await crew.run(["run", "--agent", "gemini", "--permission", "ask", "hello"]);
  assertOneLineError(refused, 2, /--agent acp --permission ask TASK -- gemini/);
  await crew.shell("r", HELD);
  assertOneLineError(await crew.run(["answer", "r", "allow"]), 1, /asked for nothing/);
});

Deno.test({
  name: "another user's run cannot be answered, stopped or continued (needs root)",
  ignore: Deno.uid() !== 0,
  async fn() {
    await using crew = new Crew();
    await crew.asking("r", "ask-one");
    Deno.chownSync(crew.record("r"), 54321, 54321);
    await Promise.all(
      [["answer", "r", "allow"], ["stop", "r"], ["send", "r", "more"]].map(async (args) =>
        assertOneLineError(await crew.run(args), 1, /belongs to another user/)
      ),
    );
    assert.equal(crew.json("r").status, "waiting");
  },
});
