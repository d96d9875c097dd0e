import assert from "node:assert/strict";
import { sandbox } from "../support/cli.ts";
import { assertOneLineError, recorded, RESULT, shell, stateOf } from "./workers.ts";

const HUGE = "a long task ".repeat(30_000) + "end";
for (
  const [form, args, task] of [
    ["as plain words", ["fix the", "tests"], "fix the tests"],
    ["in a file", ["--task-file", "task"], "one\n$(two)"],
    ["on stdin", ["--task-file", "-"], "one\n$(two)"],
    ["with a leading dash", ["--task", "--version"], "--version"],
    ["too long for an argument", ["--task-file", "task"], HUGE],
  ] as const
) {
  Deno.test(`a task ${form} reaches the agent`, async () => {
    await using box = sandbox();
    box.script("claude", `printf '%s\\0' "$@" > args; cat > input; ${RESULT}`);
    box.write("task", `${task}\n\n`);
    const { code } = await box.run(["run", "--id", "r", "--agent", "claude", ...args], { stdin: `${task}\n` });
    assert.equal(code, 0);
    const given = box.read("args").split("\0");
    const asArgument = given.slice(task.startsWith("-") ? given.indexOf("--") : 0).includes(task);
    assert.ok(asArgument || box.read("input") === task);
    assert.ok(stateOf(box).task === task);
  });
}

Deno.test("help and the version go to stdout", async () => {
  await using box = sandbox();
  const cases = [[[], /Usage.*follow/s], [["run", "-h"], /--task-file/], [["--version"], /^agent-stream \d/]] as const;
  for (const [args, expected] of cases) {
    const { code, stdout, stderr } = await box.run([...args]);
    assert.deepEqual([code, stderr], [0, ""]);
    assert.match(stdout, expected);
  }
});

Deno.test("each mistake gets one line that says what to do, and leaves no record", async () => {
  await using box = sandbox();
  box.write("file", "");
  const mistakes: [string[], RegExp][] = [
    [["folow"], /Did you mean "follow"/],
    [["run", "--agnet", "claude"], /Did you mean "--agent"/],
    [["run", "--agent", "claude"], /needs a task/],
    [["run", "--agent", "text"], /after --/],
    [["run", "--agent", "claude", "--task-file", "absent"], /cannot read the task file/],
    [shell("text", "true", "--cwd", "absent"), /not a folder/],
    [shell("text", "true", "--id", ".hidden"), /--id takes/],
    [shell("text", "true", "--dir", "file/below"), /writable folder/],
    [["follow", "last"], /no run matches/],
  ];
  await Promise.all(mistakes.map(async ([args, message]) => assertOneLineError(await box.run(args), 2, message)));
  assert.throws(() => Deno.statSync(box.streamHome));
});

Deno.test("a missing program ends its record with 127, and that id is never reused", async () => {
  await using box = sandbox();
  assertOneLineError(await box.run(["run", "--id", "r", "--agent", "claude", "--", "no-such-agent"]), 127, /PATH/);
  const before = recorded(box, "display.txt");
  assert.match(before, /\[end\] failed exit 127/);
  assertOneLineError(await box.run(shell("text", "true")), 2, /already holds a run/);
  assert.equal(recorded(box, "display.txt"), before);
});

Deno.test("a program that is not executable gives 126", async () => {
  await using box = sandbox();
  assertOneLineError(await box.run(["run", "--agent", "text", "--", box.write("plain", "")]), 126, /executable/);
});

Deno.test("the worker never starts when capture cannot be set up", async () => {
  await using box = sandbox();
  box.write(box.record("r", "log.txt"), "someone's log");
  assertOneLineError(await box.run(shell("text", "touch started")), 97, /not started/);
  assert.match(recorded(box, "startup"), /^cannot write the record.*\n$/);
  assert.equal(recorded(box, "log.txt"), "someone's log");
  assert.throws(() => box.read("started"));
});

Deno.test("a run is found by id, unique prefix or last", async () => {
  await using box = sandbox();
  for (const id of ["job-zebra", "job-apple"]) await box.run(shell("text", "true", "--id", id));
  for (const [wanted, id] of [["job-apple", "job-apple"], ["job-z", "job-zebra"], ["last", "job-apple"]]) {
    assert.equal(JSON.parse((await box.run(["state", wanted!])).stdout).id, id);
  }
  assertOneLineError(await box.run(["state", "job"]), 2, /matches 2 runs/);
});
