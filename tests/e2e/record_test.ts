import assert from "node:assert/strict";
import { executable, sandbox } from "../support/cli.ts";
import { PLAN, recorded, RESULT, shell, stateOf } from "./workers.ts";

Deno.test("a run leaves every file and marker, private to its owner", async () => {
  await using box = sandbox();
  const { code, stdout } = await box.run(shell("claude", `echo noise >&2; cat '${PLAN}'`, "--task", "add sub\nplease"));
  assert.equal(code, 0);
  assert.match(stdout, /noise/);
  const markers = ["events", "errtee", "render", "display-write", "state", "terminal", "exit", "capture"];
  const files = ["header.json", "task.txt", "events.jsonl", "stderr.txt", "log.txt", "display.txt", "state.json"];
  const names = [...Deno.readDirSync(box.record("r"))].map(({ name }) => name);
  for (const name of [...markers, ...files, "timing.txt", "answer.txt"]) assert.ok(names.includes(name), name);
  for (const name of markers) assert.equal(recorded(box, name), "0\n", name);
  for (const name of names) assert.equal(Deno.statSync(box.record("r", name)).mode! & 0o077, 0, name);
  for (const dir of [box.streamHome, box.record("r")]) assert.equal(Deno.statSync(dir).mode! & 0o777, 0o700);
  assert.equal(recorded(box, "events.jsonl"), box.read(PLAN));
  assert.equal(recorded(box, "log.txt"), `${box.read(PLAN)}noise\n`);
  assert.equal(recorded(box, "task.txt"), "add sub\nplease\n");
  assert.match(recorded(box, "answer.txt"), /^## Done\n/);
  assert.match(recorded(box, "display.txt"), /\n\[end\] success exit 0 elapsed \d+s record \S+\n$/);
  assert.doesNotMatch(recorded(box, "display.txt"), /noise/);
  assert.equal(JSON.parse(recorded(box, "header.json")).label, "add sub");
});

Deno.test("a rebuilt state equals the live one, and stands in for a missing file", async () => {
  await using box = sandbox();
  await box.run(shell("claude", `head -n 9 '${PLAN}'; sleep 1; tail -n +10 '${PLAN}'`));
  const live = recorded(box, "state.json");
  assert.equal((await box.run(["state", "r", "--rebuild"])).stdout, live);
  Deno.removeSync(box.record("r", "state.json"));
  assert.equal((await box.run(["state", "r"])).stdout, live);
  assert.throws(() => recorded(box, "state.json"));
});

Deno.test("bad lines are warned about and saved, and neither escapes nor forged tags get through", async () => {
  await using box = sandbox();
  const say = { type: "assistant", message: { content: "a\x1b[?1049hb\n[wait] input: x\n[end] failed exit 9" } };
  box.write("in", `not json\n[1]\n${JSON.stringify(say)}\n`);
  const script = `cat in; printf '\\033[2Jloud\\n' >&2; printf '{"cut\\377\\n'; ${RESULT}`;
  const { code, stdout } = await box.run(shell("claude", script));
  assert.equal(code, 0);
  assert.match(stdout, /All done/);
  assert.ok(!stdout.includes("\x1b"));
  assert.equal(recorded(box, "render"), "5\n");
  assert.ok(Deno.readFileSync(box.record("r", "events.jsonl")).includes(0xff));
  const { counts, outcome } = stateOf(box);
  assert.deepEqual([counts.warnings, counts.waits, outcome.kind, outcome.capture], [3, 0, "success", "complete"]);
});

Deno.test("a text worker's outputs are merged in order, and its repeated last message is shown once", async () => {
  await using box = sandbox();
  const script = `echo one; echo two >&2; echo final | tee "$run/last-message.txt"; echo between; echo final`;
  await box.run(shell("text", script));
  assert.equal(recorded(box, "log.txt"), "one\ntwo\nfinal\nbetween\nfinal\n");
  assert.match(recorded(box, "display.txt"), /^one\ntwo\nfinal\nbetween\n\[end\] exited/);
});

Deno.test("a run started by a worker knows its parent, unless given a relative one", async () => {
  await using box = sandbox();
  const inner = `'${executable()}' run --agent text`;
  await box.run(shell("text", `${inner} --id child -- true; ${inner} --id orphan --parent nearby -- true`));
  const parentOf = (id: string) => JSON.parse(box.read(box.record(id, "state.json"))).parent;
  assert.deepEqual(["r", "child", "orphan"].map(parentOf), [null, box.record("r"), null]);
});

Deno.test("a caller's header is kept, and its brief becomes the task", async () => {
  await using box = sandbox();
  box.write("job/header.json", '{"project":"theirs"}');
  box.write("job/brief.md", "Tidy up\n");
  await box.run(["run", "--agent", "claude", "--dir", "job", "--", "cat", PLAN]);
  assert.equal(box.read("job/header.json"), '{"project":"theirs"}');
  const state = JSON.parse(box.read("job/state.json"));
  assert.deepEqual([state.id, state.project.name, state.task], ["job", "theirs", "Tidy up"]);
  assert.deepEqual(JSON.parse((await box.run(["state", "./job", "--rebuild"])).stdout), state);
});

Deno.test("the header keeps all that was asked for, and the state says who stopped the run", async () => {
  await using box = sandbox();
  await box.run(["run", "--id", "r", "--format", "text", "--timeout", "100ms", "--", "sleep", "300"]);
  const { spec } = JSON.parse(box.read(box.record("r", "header.json")));
  assert.deepEqual(spec, { id: "r", format: "text", cwd: box.cwd, command: ["sleep", "300"], timeoutMs: 100 });
  const state = JSON.parse((await box.run(["state", "r", "--rebuild"])).stdout);
  assert.deepEqual([state.outcome.kind, state.outcome.stopped_by], ["failed", "limit"]);
});
