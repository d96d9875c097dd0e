import assert from "node:assert/strict";
import { ANSWER, Crew, HELD } from "../actions/control/crew.ts";
import { assertOneLineError } from "./workers.ts";

Deno.test("wait's exit status tells done, failed, crashed, stalled and timed out apart", async () => {
  await using crew = new Crew();
  await Promise.all([
    crew.shell("done", "true"),
    crew.shell("failed", "exit 7"),
    crew.shell("open", HELD),
    crew.shell("crashed", HELD).then((id) => crew.crash(id)),
    crew.shell("stalled", "exec sleep 600", "--stall-after", "1s"),
  ]);
  const cases = {
    "done": 0,
    "done failed": 1,
    "crashed": 1,
    "open stalled": 3,
    "done open --timeout 200ms": 124,
    "open done --any": 0,
    "failed --until failed": 0,
    "done --until blocked": 1,
  };
  const exits = await Promise.all(
    Object.keys(cases).map(async (line) => [line, (await crew.run(["wait", ...line.split(" ")])).code]),
  );
  assert.deepEqual(Object.fromEntries(exits), cases);
  assertOneLineError(await crew.run(["wait", "done", "nobody"]), 2, /"nobody"/);

  const waiting = crew.ok(["wait", "open", "done", "--json"]);
  crew.write("go", "");
  const rows = JSON.parse(await waiting).map(({ id, health, state }) => [id, health, state.status]);
  assert.deepEqual(rows, [["open", "done", "ended"], ["done", "done", "ended"]]);
});

Deno.test("read prints answers as written, and says why a run has none", async () => {
  await using crew = new Crew();
  await Promise.all([
    crew.ok(["run", "--id", "a", "--agent", "claude", "hello"]),
    crew.shell("open", HELD),
    crew.shell("failed", "echo partial; exit 1").then((id) => crew.ended(id)),
  ]);
  assert.equal(await crew.ok(["read", "a"]), ANSWER);
  const { code, stdout, stderr } = await crew.run(["read", "open", "a", "failed"]);
  assert.equal(stdout, `==> a <==\n${ANSWER}\n`);
  assert.match(stderr, /open: there is no answer yet.*\n.*failed: there is no final answer/);
  assert.equal(code, 1);
});

Deno.test("the timeout holds against a machine that hangs at the first look", async () => {
  await using crew = new Crew();
  crew.write("home/.config/agent-stream/board.json", '{"machines": [{"name": "far"}]}');
  const env = { AGENT_STREAM_SSH: crew.script("hang", "exec sleep 100"), AGENT_STREAM_SSH_CONTROL: "none" };
  const { code, stdout } = await crew.run(["wait", "far:job", "--timeout", "1s", "--json"], { env });
  assert.equal(code, 124);
  assert.deepEqual(JSON.parse(stdout).map(({ machine, health }) => [machine, health]), [["far", "offline"]]);
});
