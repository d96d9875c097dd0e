import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { sshTest } from "../support/sshd.ts";
import { PROGRAM, setupWorld, smallBuild } from "./setup-world.ts";

/** The executable under test as a different file. Only one that starts as a script has a comment to change. */
function nextBuild(): Uint8Array {
  const bytes = Deno.readFileSync(executable());
  const head = new TextDecoder("latin1").decode(bytes.subarray(0, 100));
  const comment = head.startsWith("#!") ? head.indexOf("\n# a") : -1;
  return comment < 0 ? new TextEncoder().encode(smallBuild("99.0.0")) : bytes.with(comment + 3, "A".charCodeAt(0));
}

sshTest("two empty homes are set up, filled and upgraded, and every seat stays on the board throughout", async () => {
  await using world = await setupWorld();
  const { box, one, two } = world;
  const command = ["sh", "-c", 'until [ -e finish ] || [ ! -d "$HOME" ]; do sleep 0.3; done'];
  const seats = [["a", "one"], ["b", "one"], ["c", "two"]].map(([name, machine]) => ({ name, machine, command }));
  world.configure("roster.json", { seats });
  const succeed = async (...args) => {
    const { code, stdout, stderr } = await box.run(args);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  const board = async () =>
    JSON.parse((await box.run(["list", "--board", "--json"])).stdout)
      .map(({ machine, name, health, id }) => [`${machine}:${name} ${health}`, id]).sort();
  const allAre = (health) =>
    eventually(async () => {
      const rows = await board();
      assert.deepEqual(rows.map(([row]) => row), seats.map(({ machine, name }) => `${machine}:${name} ${health}`));
      return rows;
    });

  assert.match(await succeed("setup"), /2 machines ready; 2 changed.\n`agent-stream fleet up --board`/);
  await succeed("fleet", "up", "--board");
  const working = await allAre("working");

  const next = nextBuild();
  const upgrade = box.spawn(["setup", ...world.release(next)]);
  do assert.deepEqual(await board(), working); while (!upgrade.exited);
  assert.match((await upgrade.wait()).stdout, /2 machines ready; 2 changed.\n.*--board --outdated --when-idle`/);
  for (const { home } of [one, two]) assert.equal(Buffer.compare(Deno.readFileSync(`${home}/${PROGRAM}`), next), 0);
  await succeed("fleet", "up", "--board");
  assert.deepEqual(await board(), working);

  for (const { home } of [one, two]) Deno.writeTextFileSync(`${home}/finish`, "");
  assert.deepEqual((await allAre("done")).map(([, id]) => id), working.map(([, id]) => id));
});
