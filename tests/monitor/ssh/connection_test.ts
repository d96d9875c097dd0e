import assert from "node:assert/strict";
import { socketFolder } from "../../../src/monitor/ssh/socket-folder.ts";
import { eventually } from "../../support/eventually.ts";
import { descendants } from "../../support/processes.ts";
import { sshTest } from "../../support/sshd.ts";
import { far, LOGIN, rows, SOUND } from "./far.ts";

sshTest("one login serves every poll and the next viewer, and one shell serves many polls", async () => {
  await using server = await far();
  server.loginWith(`echo >>${server.dir}/shells; ${LOGIN}`);
  const shells = () => Deno.statSync(`${server.dir}/shells`).size;
  const lookout = server.watch();
  await lookout.poll();
  const before = shells();
  for (let n = 0; n < 5; n++) assert.deepEqual(await rows(lookout), SOUND);
  assert.ok(shells() - before < 5);
  const reads = Array.from({ length: 25 }, () => lookout.machine.read(`${server.root}/open`, "state", 0, 1));
  assert.ok((await Promise.all(reads)).every((part) => part!.bytes[0] === 0x7b));

  await lookout.machine.close();
  assert.deepEqual(server.clients, []);
  await eventually(() => descendants(server.pid).every(({ command }) => command.startsWith("sshd")));
  assert.deepEqual(await rows(server.watch()), SOUND);
  assert.equal(server.logins, 1);
});

sshTest("with sharing off there is no master, and polls still work", async () => {
  await using server = await far();
  assert.deepEqual(await rows(server.watch({ env: { AGENT_STREAM_SSH_CONTROL: "none" } })), SOUND);
  assert.equal(server.master, undefined);
  assert.ok(server.logins > 1);
});

sshTest("a remote program gets its arguments and input as they are, and tells how it ended", async () => {
  await using server = await far();
  const { remote } = server.watch().machine;
  server.loginWith(`PATH=${server.tool("agent-stream", `printf '[%s]' "$@"; cat; echo bad >&2; exit 3`)}:$PATH sh`);
  const odd = `a 'b' "c" $(d) \\\né`;
  assert.deepEqual(await remote!.run([odd, "", { path: "~/x y" }], odd), {
    code: 3,
    stdout: `[${odd}][][${server.home}/x y]${odd}`,
    stderr: "bad",
  });
});

Deno.test("sockets go only in a short, private, real folder of the user's own", () => {
  const dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "s" });
  using _ = { [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }) };
  const chosen = (folder: string) => socketFolder({ AGENT_STREAM_SSH_CONTROL: folder });
  const longest = `${dir}/`.padEnd(45, "x");
  assert.equal(chosen(longest), longest);
  assert.equal(Deno.statSync(longest).mode! & 0o777, 0o700);
  assert.equal(socketFolder({ XDG_CACHE_HOME: dir }), `${dir}/agent-stream/ssh`);

  Deno.symlinkSync(longest, `${dir}/link`);
  Deno.writeTextFileSync(`${dir}/file`, "");
  Deno.mkdirSync(`${dir}/open`);
  Deno.chmodSync(`${dir}/open`, 0o750);
  const unfit = ["link", "link/", "link/.", "file", "open", "a b", "100%"];
  if (Deno.uid() === 0) {
    Deno.chownSync(chosen(`${dir}/theirs`)!, 12345, null);
    unfit.push("theirs");
  }
  for (const folder of ["none", "relative", `${longest}x`, ...unfit.map((name) => `${dir}/${name}`)]) {
    assert.equal(chosen(folder), null, folder);
  }
  assert.equal(socketFolder({ XDG_CACHE_HOME: longest }), `/tmp/agent-stream-${Deno.uid()}`);
});
