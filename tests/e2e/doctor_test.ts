import assert from "node:assert/strict";
import { far } from "../monitor/ssh/far.ts";
import { sandbox } from "../support/cli.ts";
import { sshTest } from "../support/sshd.ts";

Deno.test("the doctor finds agents, takes a missing one for no failure, and leaves nothing behind", async () => {
  await using box = sandbox();
  const codex = box.script("codex", "touch started");
  const { code, stdout } = await box.run(["doctor"]);
  assert.equal(code, 0, stdout);
  assert.ok(stdout.includes(`✓ codex     ${codex}`));
  assert.match(stdout, /no board file[^]*Nothing is broken/);
  assert.deepEqual([...Deno.readDirSync(box.home)], []);
  assert.throws(() => box.read("started"));
});

Deno.test("the doctor gives a fix for the home and for each broken file", async () => {
  await using box = sandbox();
  await box.run(["init", "-q"], { program: "git" });
  box.write("home/.agent-stream", "a file");
  box.write(".agent-stream/config.json", '{"theme": "spcae"}');
  const first = await box.run(["doctor", "--board", box.write("board.json", '{"machines": [}')]);
  assert.equal(first.code, 1);
  assert.match(first.stdout, /✗ home .*cannot be written.*\n +fix: .*AGENT_STREAM_HOME/);
  assert.match(first.stdout, /✗ theme .*"spcae".*\n +fix: /);
  assert.match(first.stdout, /✗ board .*not valid JSON.*\n +fix: [^]*3 problems to fix/);

  box.write(".agent-stream/config.json", '{"eggs": "no"}');
  assert.match((await box.run(["doctor"])).stdout, /✗ project .*"eggs" must be true or false.*\n +fix: /);
});

sshTest("the doctor checks ssh, the runs folder, sharing and the program on each machine", async () => {
  await using box = sandbox();
  await using server = await far();
  server.configureClient("Host far-locked\nUser nobody-at-all");
  const bin = `${server.tool("installed", "echo agent-stream 9.9")}/installed`;
  server.loginWith("PATH=/usr/bin:/bin exec sh");
  const doctor = async (...machines: object[]) =>
    await box.run(["doctor", "--board", box.write("board.json", JSON.stringify({ machines }))], { env: server.env });

  const sound = await doctor({ name: "far", bin }, { name: "here", local: true });
  assert.equal(sound.code, 0, sound.stdout);
  assert.match(
    sound.stdout,
    /Machine far\n +✓ ssh .*\n +✓ runs .*2 records\n +✓ sharing .*\n +✓ program +agent-stream 9.9/,
  );

  const { code, stdout } = await doctor({ name: "far", root: "~/no", bin: "~/no" }, { name: "shut" }, {
    name: "far-locked",
  });
  assert.equal(code, 1);
  assert.match(stdout, /✗ runs +there is no runs folder "~\/no"\n +fix: .*"root"/);
  assert.match(stdout, /✗ program +there is no ~\/no\n +fix: .*"bin"/);
  assert.match(stdout, /Machine shut\n +✗ ssh .*refused\n +fix: Start sshd/);
  assert.match(stdout, /Permission denied.*\n +fix: .*ssh-copy-id far-locked[^]*4 problems/);
});
