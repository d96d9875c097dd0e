import assert from "node:assert/strict";
import { BoardMonitor } from "../../../src/monitor/board-monitor.ts";
import { eventually } from "../../support/eventually.ts";
import { descendants, signal } from "../../support/processes.ts";
import { sshTest } from "../../support/sshd.ts";
import { assertNoSignal, entries, Far, far, LOGIN, rows, SOUND } from "./far.ts";

const HOUR_S = 3600;

sshTest("a refused, an unknown and a hanging host hold up no other, and closing leaves no ssh", async () => {
  await using server = await far();
  using mute = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  server.configureClient(`Host mute\nPort ${mute.addr.port}`);
  // A stand-in, since a real look-up would leave this computer.
  const tools = server.tool("ssh", "echo 'ssh: Could not resolve hostname lost: Name not known' >&2; exit 255");
  const survey = new BoardMonitor([
    server.watch({ host: "mute" }).machine,
    server.watch({ host: "shut" }).machine,
    server.watch({ host: "lost", env: { AGENT_STREAM_SSH: `${tools}/ssh` } }).machine,
    server.watch({ host: "bare", env: { AGENT_STREAM_SSH: `${tools}/none` } }).machine,
    server.watch().machine,
  ]);
  const shown = (name: string) =>
    survey.overview.current.filter(({ machine }) => machine.name === name).map((row) => `${row.health} ${row.reason}`)
      .join("\n");
  survey.start(() => {});
  try {
    await eventually(() => {
      assert.match(shown("far"), /^working .*$/);
      assert.match(shown("shut"), /^offline No signal, never answered: .*refused\.$/);
      assert.match(shown("lost"), /^offline .*Could not resolve hostname lost.*$/);
      assert.match(shown("bare"), /^offline .*cannot run .*$/);
      assert.match(shown("mute"), /^(unknown Waiting|offline No signal).*$/);
    });
  } finally {
    await survey.close();
  }
  assert.deepEqual(server.clients, []);
  await assertNoSignal(server.watch({ host: "mute", deadlineMs: 200 }), /no answer within 0.2 s/);
});

sshTest("a host key or a password is never asked for", async () => {
  await using server = await far("PasswordAuthentication=yes");
  const lookout = server.watch();
  server.configureClient("UserKnownHostsFile /dev/null");
  await assertNoSignal(lookout, /Host key verification failed/);
  const wrongKey = `[127.0.0.1]:${server.port} ${Deno.readTextFileSync(`${server.dir}/user.pub`)}`;
  server.configureClient(`UserKnownHostsFile ${server.write(`${server.dir}/wrong`, wrongKey)}`);
  await assertNoSignal(lookout, /: WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!\.?$/);
  server.configureClient("PubkeyAuthentication no");
  await assertNoSignal(lookout, /Permission denied \(.*password/);
  server.configureClient("RequestTTY force\nRemoteCommand tmux attach");
  // The first now waits before it tries to log in again.
  assert.deepEqual(await rows(server.watch()), SOUND);
});

sshTest("a machine that goes away keeps its open runs as offline, and comes back by itself", async () => {
  await using server = await far();
  const survey = new BoardMonitor([server.watch().machine]);
  const becomes = (...healths: string[]) =>
    eventually(() => {
      survey.refresh();
      assert.deepEqual(survey.overview.current.map(({ id, health }) => `${id} ${health}`).sort(), healths);
    }, { intervalMs: 100 });
  survey.start(() => {});
  try {
    await becomes("open working");
    await server.stop();
    await becomes("null offline", "open offline");
    assert.match(survey.overview.current.find(({ id }) => !id)!.reason, /last answered \w+ ago/);
    await server.start();
    await becomes("open working");
  } finally {
    await survey.close();
  }
});

sshTest("a dead master's socket is replaced unnoticed, and a frozen master after one timeout", async () => {
  await using server = await far();
  const lookout = server.watch({ deadlineMs: 2500 });
  await eventually(async () => assert.deepEqual([await rows(lookout), await rows(lookout)], [SOUND, SOUND]));
  signal(server.master.pid, "SIGKILL");
  await eventually(() => !server.master);
  assert.deepEqual(await rows(lookout), SOUND);

  const { pid } = server.master;
  signal(pid, "SIGSTOP");
  try {
    await assertNoSignal(lookout, /no answer within/);
    assert.deepEqual(await rows(lookout), SOUND);
  } finally {
    signal(pid, "SIGKILL");
  }
});

sshTest("a late answer takes away the calm without an alarm, and waking from sleep reconnects", async () => {
  await using server = await far();
  const lookout = server.watch();
  assert.deepEqual(await rows(lookout), SOUND);
  // The far end stops answering and the connection stays up, as after a sleep.
  const frozen = descendants(server.pid);
  for (const { pid } of frozen) signal(pid, "SIGSTOP");
  const late = Promise.withResolvers<void>();
  const poll = lookout.poll(late.resolve);
  await Promise.race([late.promise, poll]);
  assert.deepEqual(lookout.live.map(({ health, needsPerson }) => [health, needsPerson]), [["unknown", false]]);

  const { now } = Date;
  Date.now = () => now() + HOUR_S * 1000;
  try {
    await poll;
    assert.match(lookout.live[0].reason, /this computer was asleep/);
    assert.deepEqual(await rows(lookout), SOUND);
    assert.equal(server.logins, 2);
  } finally {
    Date.now = now;
  }
});

sshTest("a reply that is cut short, garbage, endless or missing is one row, and the next one heals it", async () => {
  await using server = await far();
  const lookout = server.watch();
  const withTool = (name: string, script: string) => `PATH=${server.tool(name, script)}:$PATH; ${LOGIN}`;
  const faults: [() => string, RegExp][] = [
    [() => "sh | head -c 40", /ended in the middle of an answer/],
    [() => "head -c 5000 /dev/urandom", /garbled/],
    [() => "exec yes", /garbled: it does not end/],
    [() => "echo This account is not available. >&2; exit 1", /garbled: This account is not available/],
    [() => "sh | sed 's/^now .*/now soon/'", /garbled: it has no time/],
    [() => "PATH=/nowhere exec /bin/sh", /it has no "awk" on its PATH/],
    [() => withTool("date", "exec yes $(printf %01000d 0) >&3").replace("; exec", "; exec 3>&1"), /does not end/],
  ];
  assert.deepEqual(await rows(server.watch()), SOUND);
  for (const [login, reason] of faults) {
    server.loginWith(login());
    await assertNoSignal(lookout, reason);
  }
  server.loginWith(LOGIN);
  assert.deepEqual(await rows(lookout), SOUND);
});

sshTest("a connection that dies while states are being sent loses none of them", async () => {
  await using server = await far();
  const lookout = server.watch();
  server.loginWith("sh | sed '/^file 2 /q'");
  await assertNoSignal(lookout, /ended in the middle/);
  server.loginWith(LOGIN);
  assert.deepEqual(await rows(lookout), SOUND);
});

sshTest("a banner and a noisy rc file do no harm", async () => {
  await using server = new Far().plantPair();
  await server.start(`Banner=${server.write(`${server.dir}/banner`, "Authorised use only\n")}`);
  server.loginWith(`printf 'now 1 1\\nnoroot\\n\\033[2J\\377no newline'; echo oops >&2; sh; echo goodbye`);
  const lookout = server.watch();
  assert.deepEqual([await rows(lookout), await rows(lookout)], [SOUND, SOUND]);
  await assertNoSignal(server.watch({ root: "~/typo" }), /there is no runs folder "~\/typo"/);
});

sshTest("a clock that is hours off changes no health and no age", async () => {
  await using server = await far();
  for (const offset of [5 * HOUR_S, -5 * HOUR_S]) {
    server.loginWith(`PATH=${server.tool("date", `echo $(($(/bin/date +%s) + ${offset}))`)}:$PATH; ${LOGIN}`);
    for (const file of ["state", "heartbeat"]) {
      const time = new Date(Date.now() + offset * 1000);
      Deno.utimeSync(`${server.root}/open/${file}.json`, time, time);
    }
    const lookout = server.watch();
    assert.deepEqual(await rows(lookout), SOUND);
    assert.equal(lookout.inDoubt, false);
    assert.ok(Math.abs(Date.now() - entries(lookout)[0].changed!) < 60_000);
  }
});
