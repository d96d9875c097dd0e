import assert from "node:assert/strict";
import { endedState, HOUR, plant } from "../monitor/records.ts";
import { far, rows } from "../monitor/ssh/far.ts";
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { sshTest } from "../support/sshd.ts";

// Root opens anything, unless it gives up the means.
const AS_USER = Deno.uid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
const DENIED = /permission to open its folder is denied/;

const start = (box: Sandbox, ...args: string[]) => box.spawn([...AS_USER, executable(), ...args], { program: "env" });
const run = (box: Sandbox, ...args: string[]) => start(box, ...args).wait();
const listed = async (box: Sandbox) =>
  JSON.parse((await run(box, "list", "--json")).stdout).map(({ id, name, health }) => `${id ?? name} ${health}`);

function close(folder: string, mode = 0): Disposable {
  Deno.chmodSync(folder, mode);
  return { [Symbol.dispose]: () => Deno.chmodSync(folder, 0o700) };
}

Deno.test("a record that may not be opened is unknown to every command, and is not pruned", async () => {
  await using box = sandbox();
  plant(box, "theirs", endedState("theirs", "failed"));
  plant(box, "ours", endedState("ours", "success", HOUR));
  Deno.mkdirSync(box.record("lost+found"));
  using _disks = close(box.record("lost+found"));
  using _record = close(box.record("theirs"));
  assert.deepEqual(await listed(box), ["theirs unknown", "ours done"]);
  for (const args of [["list"], ["report"], ["explain", "theirs"]]) {
    assert.match((await run(box, ...args)).stdout, DENIED);
  }
  const metrics = (await run(box, "list", "--prometheus")).stdout;
  assert.match(metrics, /^agent_stream_runs\{health="unknown".*\} 1$/m);
  assert.match(metrics, /^agent_stream_runs_without_cost\{.*agent="none"\} [1-9]$/m);
  assert.match((await run(box, "usage")).stderr, /not counted: 1 record that cannot be read/);
  assert.equal((await run(box, "search", "anything")).code, 2);
  await run(box, "prune", "--keep", "0");
  assert.deepEqual(await listed(box), ["theirs unknown"]);
});

Deno.test("a runs folder that may not be opened never looks empty", async () => {
  await using box = sandbox();
  plant(box, "theirs", endedState("theirs", "failed"));
  const said = /The runs folder cannot be opened: permission denied/;
  for (const [folder, mode] of [[box.record(""), 0o300], [box.record(""), 0o600], [box.streamHome, 0]] as const) {
    using _closed = close(folder, mode);
    assert.deepEqual(await listed(box), ["records unknown"]);
  }
  using _closed = close(box.record(""));
  assert.match((await run(box, "list", "--needs-person", "--project", "any")).stdout, said);
  assert.match((await run(box, "list", "--prometheus", "--health", "done")).stdout, /machine_up\{.*\} 0$/m);
  assert.match((await run(box, "report")).stdout, /permission denied\s+ls -ld[^]*Cost +unknown/);
  assert.equal((await run(box, "search", "anything")).code, 2);
  for (const args of [["usage"], ["wait", "theirs"], ["prune", "--keep", "0"]]) {
    const { code, stderr } = await run(box, ...args);
    assert.match(stderr, said);
    assert.equal(code, 1);
  }
});

Deno.test("the web server follows a folder as it is closed and opened again", async () => {
  await using box = sandbox();
  plant(box, "theirs", endedState("theirs", "failed"));
  const server = start(box, "serve", "--port", "0");
  const address = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.stdout + server.stderr)?.[0] ?? false);
  const token = await eventually(() => box.read(box.streamHome, "serve/token").trim());
  const headers = { Authorization: `Bearer ${token}` };
  const shows = (sample: RegExp) =>
    eventually(async () => sample.test(await (await fetch(`${address}/metrics`, { headers })).text()));
  for (const [folder, sample] of [["theirs", /runs\{health="unknown".*\} 1/], ["", /machine_up\{.*\} 0/]] as const) {
    {
      using _closed = close(box.record(folder));
      await shows(sample);
    }
    await shows(/runs\{health="failed".*\} 1/);
  }
});

sshTest("over ssh, a closed record is unknown and a closed home is no signal", async () => {
  await using server = await far();
  server.loginWith(`exec ${AS_USER.join(" ")} /bin/sh -c "$SSH_ORIGINAL_COMMAND"`);
  const lookout = server.watch();
  for (const mode of [0, 0o600]) {
    {
      using _closed = close(`${server.root}/open`, mode);
      assert.deepEqual(await rows(lookout), ["ended done", "open unknown"]);
      assert.match(lookout.recent[0].reason, DENIED);
    }
    assert.deepEqual(await rows(lookout), ["ended done", "open working"]);
  }
  using _closed = close(`${server.home}/.agent-stream`);
  assert.match((await rows(lookout))[0], /^No signal.*runs folder .* cannot be read/);
});
