import assert from "node:assert/strict";
import { Crew } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { assertOneLineError } from "./workers.ts";

/** Puts `far` on the board. Returns a way to run a command whose session is cut just after `far` has acted. */
function connect(near: Crew, far: Crew, server: Sshd) {
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
  const bin = far.script("as", `cd '${far.dir}'; exec env ${variables} '${executable()}' "$@"`);
  const machines = [{ name: "far", root: far.record(""), bin }];
  near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
  Object.assign(near.env, server.env);
  const cutting = near.script(
    "cutting-ssh",
    `case "$*" in *" sh") ;; *) exec ${server.env.AGENT_STREAM_SSH ?? "ssh"} "$@";; esac
${server.env.AGENT_STREAM_SSH ?? "ssh"} "$@" | while IFS= read -r line; do
  case $line in *"allowed r"*|[0-9]*-[0-9]*-????????) exit 255;; esac
  printf '%s\\n' "$line"
done`,
  );
  return (args: string[]) => near.run(args, { env: { AGENT_STREAM_SSH: cutting } });
}

sshTest("run --on, answer and send act once when they are repeated after a dropped connection", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = await new Sshd().start();
  const dropped = connect(near, far, server);
  const runs = () => [...Deno.readDirSync(far.record(""))].map(({ name }) => name);

  const run = ["run", "--on", "far", "--name", "job", "--agent", "claude", "--permission", "ask", "ask-one ask-two"];
  assertOneLineError(await dropped(run), 1, /may have acted.*safe to repeat/);
  const again = await near.run(run);
  assert.deepEqual([again.code, again.stdout], [0, `far:${runs().join()}\n`]);
  const [id] = runs();

  await far.asked(id, "r1");
  const answer = ["answer", "far:job", "allow"];
  assertOneLineError(await dropped(answer), 1, /may have acted.*agent-stream answer --request r1 far:\S+ allow/);
  await far.asked(id, "r2");
  for (const _ of [1, 2]) assertOneLineError(await near.run(answer), 1, /r2 is a new one, and was left alone/);
  assert.equal(far.decisions(id).length, 1);
  await near.ok([...answer, "--request", "r2"]);
  await far.ok(["wait", "job"]);

  const send = ["send", "far:job", "more"];
  assertOneLineError(await dropped(send), 1, /may have acted.*safe to repeat/);
  await far.ok(["wait", "job"]);
  assert.equal((await near.run(send)).stdout, `far:${runs().find((each) => each !== id)}\n`);
  assert.equal(runs().length, 2);
  await near.ok(send);
  await far.ok(["wait", "job"]);
  assert.equal(runs().length, 3);
});

sshTest("wait keeps waiting for a machine that is down from the start", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = new Sshd();
  await server.start();
  connect(near, far, server);
  await server.stop();
  await far.shell("x", "true");
  const waiting = near.spawn(["wait", "far:x", "--timeout", "1m"]);
  await eventually(() => waiting.stderr.includes("waiting for far"));
  await server.start();
  assert.equal((await waiting.wait()).code, 0);
});

sshTest("a machine with no runs yet is calm, and so is a seat that was stopped there", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = await new Sshd().start();
  server.loginWith(`export HOME='${far.home}'; unset XDG_CONFIG_HOME; exec sh`);
  Object.assign(near.env, server.env);
  near.write("home/.config/agent-stream/board.json", '{"machines": [{"name": "far"}]}');
  const rows = async (box, ...flags) =>
    JSON.parse(await box.ok(["list", "--json", ...flags])).map((row) => [row.health, row.needs_person]);
  assert.deepEqual(await rows(near, "--board"), []);
  far.write("home/.config/agent-stream/roster.json", '{"seats": [{"name": "a", "command": ["true"]}]}');
  await far.ok(["fleet", "down"]);
  assert.deepEqual([await rows(far), await rows(near, "--board")], [[["cancelled", false]], [["cancelled", false]]]);
});

sshTest("a run on another machine can be stopped once its record is deleted", async () => {
  await using far = new Crew();
  await using near = new Crew();
  await using server = await new Sshd().start();
  connect(near, far, server);
  for (const name of ["gone", "kept"]) {
    await far.ok(["run", "--detach", "--id", `${name}-1`, "--name", name, "--format", "text", "--", "sleep", "60"]);
  }
  await eventually(() => Deno.removeSync(far.record("gone-1"), { recursive: true }));
  assert.match(await near.ok(["stop", "far:gone"]), /^far:gone .*record/);
  const left = JSON.parse(await far.ok(["list", "--json"])).map(({ name, health }) => `${name} ${health}`);
  assert.deepEqual(left, ["kept working"]);
  await far.ok(["stop", "kept"]);
});
