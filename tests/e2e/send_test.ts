import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";
import { assertOneLineError } from "./workers.ts";

Deno.test("send resumes the session as a linked run with the same name and settings, and counts cost once", async () => {
  await using crew = new Crew();
  const settings = ["--name", "job", "--model", "haiku", "--agent-arg", "--extra"];
  await crew.ok(["run", "--id", "first", "--agent", "claude", ...settings, "begin"]);
  const second = (await crew.ok(["send", "--detach", "job", "go", "on"])).trim();
  const { name, task, continues } = await crew.ended(second);
  assert.deepEqual([name, task, continues], ["job", "go on", crew.record("first")]);
  assert.match(crew.read(crew.record(second, "arguments")), /^-p go on .*--model haiku --resume s1 --extra/);

  // The agent's total is now 3, whichever run of the conversation is continued.
  const third = (await crew.ok(["send", "--detach", "first", "again"])).trim();
  await crew.ended(third);
  assert.deepEqual(["first", second, third].map((id) => crew.json(id).usage.cost_usd), [1, 1, 1]);
});

Deno.test("send refuses while the run or its successor is open, and where there is no conversation", async () => {
  await using crew = new Crew();
  await Promise.all([crew.asking("r", "ask-one"), crew.shell("plain", "true").then((id) => crew.ended(id))]);
  assertOneLineError(await crew.run(["send", "r", "more"]), 1, /still open \(blocked\)/);
  assertOneLineError(await crew.run(["send", "plain", "more"]), 1, /no conversation to continue/);
  await crew.ok(["stop", "r"]);
  const next = (await crew.ok(["send", "--detach", "r", "ask-two"])).trim();
  await crew.asked(next, "r1");
  assertOneLineError(await crew.run(["send", "r", "more"]), 1, /is continuing this conversation/);
});

Deno.test("a crashed run is continued only once its agent has been stopped", async () => {
  await using crew = new Crew();
  const script = `echo '{"type":"system","subtype":"init","session_id":"s1","tools":[]}'; ${HELD}`;
  await crew.detached("--id", "r", "--agent", "claude", "--", "sh", "-c", script);
  await eventually(() => crew.json("r").session === "s1");
  await crew.crash("r");
  assertOneLineError(await crew.run(["send", "r", "more"]), 1, /agent is still at work/);
  await crew.ok(["stop", "r"]);
  assert.equal((await crew.run(["send", "--check", "r", "more"])).code, 0);
});

Deno.test("send says so when the old run's own command cannot carry over", async () => {
  await using crew = new Crew();
  await crew.ok(["run", "--name", "job", "--agent", "claude", "--", "claude", "-p", "begin", "--tools", "Read"]);
  const first = await crew.run(["send", "--check", "job", "more"]);
  assert.equal(first.code, 0);
  assert.match(first.stderr, /had a command of its own.*--agent-arg/);
  const second = await crew.run(["send", "--check", "job", "again"]);
  assert.deepEqual([second.code, second.stderr], [0, ""]);
});

Deno.test("of several sends at once to a run with no name, only one continues it", async () => {
  await using crew = new Crew();
  await crew.ok(["run", "--id", "r", "--agent", "claude", "begin"]);
  const send = () => crew.run(["send", "--detach", "--permission", "ask", "r", "ask-one"]);
  const refused = (await Promise.all([send(), send(), send()])).filter(({ code }) => code !== 0);
  assert.equal(refused.length, 2);
  for (const outcome of refused) assertOneLineError(outcome, 1, /is continuing this conversation/);
});
