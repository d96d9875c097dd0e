import assert from "node:assert/strict";
import { ANSWER, Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { isAlive } from "../support/processes.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { assertOneLineError } from "./workers.ts";

/** Puts `far` on the board of `near`. Its agent-stream is not on any PATH, and its paths need quoting. */
function connect(near: Crew, far: Crew, server: Sshd): void {
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
  const bin = far.script("my tools/as", `cd '${far.dir}'; exec env ${variables} '${executable()}' "$@"`);
  const machines = [{ name: "far", root: far.record(""), bin }, { name: "bare", ssh: "far", bin: "~/missing" }];
  near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
  Object.assign(near.env, server.env);
}

async function started(near: Crew, ...args: string[]): Promise<string> {
  const [, id] = /^far:(\S+)\n$/.exec(await near.ok(args))!;
  return id;
}

sshTest("a run on another machine is started, waited for, answered, read, continued and stopped", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = await new Sshd().start();
  connect(near, far, server);
  const options = ["--on", "far", "--name", "job", "--agent", "claude", "--permission", "ask"];
  const id = await started(near, "run", ...options, "ask-one ask-two question");
  const { code, stdout } = await near.run(["wait", "far:job"]);
  assert.equal(code, 3);
  assert.match(stdout, new RegExp(`command: rm ask-one\n.*answer far:${id} --request r1 allow`));

  assert.match(await near.ok(["answer", "far:job", "allow"]), /^allowed r1/);
  await far.asked(id, "r2");
  assertOneLineError(await near.run(["answer", "far:job", "--older-than", "1h", "allow"]), 1, /far: .*newer than/);
  const message = `it's "$(wrong)"\n\`twice\``;
  await near.ok(["answer", "far:job", "deny", "--message", message]);
  await far.asked(id, "r3");
  await near.ok(["answer", "far:job", "--text", "allow"]);
  await near.ok(["wait", "far:job"]);
  const [allowed, denied, replied] = far.decisions(id);
  assert.deepEqual([allowed.behavior, denied.message], ["allow", message]);
  assert.deepEqual(replied.updatedInput.answers, { "Which one?": "allow" });
  assert.equal(await near.ok(["read", "far:job"]), ANSWER);

  const next = await started(near, "send", "far:job", "ask-again");
  await far.asked(next, "r1");
  assert.equal(far.json(next).continues, far.record(id));
  assert.equal(await near.ok(["stop", "far:job"]), "far:job stopped\n");
  assert.equal(far.json(next).outcome.kind, "cancelled");
});

sshTest("--on keeps any task intact, and the run outlives the connection", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = await new Sshd().start();
  connect(near, far, server);
  const awkward = `-x 'one' "two" \\n $(touch owned) \`touch owned\` $HOME %s ü\n\tEOF\n\n`;
  const long = `${awkward.repeat(6000)}end`;
  const start = (...task: string[]) =>
    started(near, "run", "--on", "far", "--agent", "text", ...task, "--", "sh", "-c", HELD);
  const ids = [await start("--task", awkward), await start("--task-file", near.write("task", long))];
  assert.deepEqual(ids.map((id) => far.json(id, "header.json").task), [awkward, long]);
  assertOneLineError(await near.run(["run", "--on", "bare", "--agent", "claude", "hi"]), 1, /set "bin"/);

  far.write("home/.config/agent-stream/config.json", "{");
  const warned = await near.run(["run", "--on", "far", "--agent", "text", "--", "true"]);
  assertOneLineError(warned, 0, /far: .*notifications are off/);

  await server.stop();
  for (const id of ids) assert.ok(isAlive(await far.pid(id)));
  far.write("go", "");
  await far.ok(["wait", ...ids]);
});
