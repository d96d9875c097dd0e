import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Refusals } from "../../../src/monitor/ssh/refusals.ts";
import { projectRoot } from "../../support/cli.ts";
import { sshTest } from "../../support/sshd.ts";
import { assertNoSignal, Far, far, rows, SOUND } from "./far.ts";

/** `.ci/run` installs it. Debian's is too old to hand out penalties. */
const NEW_SSHD = `${projectRoot}/.cache/conda/openssh/bin/sshd`;
const isMissing = !existsSync(NEW_SSHD);
if (isMissing && Deno.env.get("CI")) throw new Error(`The back-off test needs ${NEW_SSHD}.`);

Deno.test({
  name: `a refused key does not lock the user out of OpenSSH 10${isMissing ? " (skipped: .ci/run installs it)" : ""}`,
  ignore: isMissing,
  async fn() {
    await using server = new Far();
    server.program = NEW_SSHD;
    await server.start();
    const key = `${server.dir}/user.pub`;
    const ssh = async () => {
      const { stderr } = await new Deno.Command("ssh", { args: ["-F", `${server.dir}/config`, "far", "true"] })
        .output();
      return new TextDecoder().decode(stderr);
    };
    const allowed = Deno.readTextFileSync(key);
    Deno.writeTextFileSync(key, "");
    const lookout = server.watch();
    for (let poll = 0; poll < 10; poll++) await assertNoSignal(lookout, /Permission denied/);
    Deno.writeTextFileSync(key, allowed);
    assert.deepEqual([await ssh(), server.logins], ["", 1]);

    // As many tries with no wait do lock the user out, so this server could have shown the fault.
    Deno.writeTextFileSync(key, "");
    for (let poll = 0; poll < 10; poll++) await server.watch().poll();
    Deno.writeTextFileSync(key, allowed);
    assert.match(await ssh(), /closed|reset/);
  },
});

Deno.test("the wait after a refusal doubles up to five minutes, and a person can cut it to ten seconds", () => {
  let now = 0;
  const refusals = new Refusals(() => now);
  const refuse = () => refusals.noteFailure(new Error("refused"), "Welcome\nme@far: Permission denied (publickey).");
  const waitsFor = (seconds: number) => {
    now += seconds * 1000 - 1;
    assert.throws(() => refusals.check(), /refused/);
    now++;
    refusals.check();
  };
  for (const seconds of [60, 120, 240, 300, 300]) refuse(), waitsFor(seconds);
  refuse(), refusals.shorten(), waitsFor(10);
  refusals.noteLogin(), refuse(), waitsFor(60);
});

sshTest("a machine that is down is tried less and less often, until it answers", async () => {
  await using server = new Far().plantPair();
  const lookout = server.watch();
  const pauses = new Set();
  for (let poll = 0; poll < 12; poll++) await lookout.poll(), pauses.add(lookout.pauseMs);
  assert.deepEqual([...pauses], [2000, 4000, 8000, 15_000]);
  await server.start();
  assert.deepEqual([await rows(lookout), lookout.pauseMs], [SOUND, 2000]);
});

sshTest("the program is found in each folder that it may be installed in", async () => {
  await using server = await far();
  server.loginWith("PATH=/usr/bin:/bin exec sh");
  for (const folder of [".deno/bin", "bin", ".local/bin"]) {
    Deno.chmodSync(server.write(`${server.home}/${folder}/agent-stream`, `#!/bin/sh\necho ${folder}\n`), 0o755);
    assert.equal((await server.watch().machine.remote.run([])).stdout, `${folder}\n`);
  }
});
