import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isMacos } from "../support/macos.ts";
import { isAlive } from "../support/processes.ts";

/** Also has a child in a session of its own, whose parent is gone. */
const SPRAWLING = `(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$ > "$run/stray"; exec sleep 120' &); ${HELD}`;

Deno.test("stop cancels politely where it can, takes whole trees, and wakes a suspended recorder", async () => {
  await using crew = new Crew();
  await Promise.all([crew.asking("asks", "ask-one"), crew.shell("tree", SPRAWLING), crew.shell("frozen", HELD)]);
  const pids = await Promise.all([crew.pid("tree"), crew.pid("tree", "stray"), crew.pid("frozen")]);
  Deno.kill(crew.recorder("frozen"), "SIGSTOP");

  assert.equal(await crew.ok(["stop", "asks", "tree", "frozen"]), "asks stopped\ntree stopped\nfrozen stopped\n");
  assert.deepEqual(pids.filter(isAlive), []);
  for (const id of ["asks", "tree", "frozen"]) assert.equal(crew.json(id).outcome.kind, "cancelled");
  assert.match(crew.read(crew.record("asks", "sent.jsonl")), /"subtype":"interrupt"/);
  assert.equal(crew.json("asks", "requests.json")[0].how, "withdrawn");
  assert.equal(await crew.ok(["stop", "tree"]), "tree had already ended (cancelled)\n");
});

Deno.test("stop clears up after a crashed recorder, and the run stays crashed", async () => {
  await using crew = new Crew();
  await crew.shell("r", SPRAWLING);
  const pids = await Promise.all([crew.pid("r"), crew.pid("r", "stray")]);
  await crew.crash("r");
  await crew.ok(["wait", "r", "--until", "crashed"]);
  assert.deepEqual(pids.filter(isAlive), pids);
  assert.match(await crew.ok(["stop", "r"]), /^r had crashed; stopped \d+ processes/);
  assert.deepEqual(pids.filter(isAlive), []);
  assert.equal(await crew.ok(["stop", "r"]), "r had crashed; nothing was left running\n");
});

Deno.test("stop spares a process that has merely been given the run's old process ids", async () => {
  await using crew = new Crew();
  // One process only: a child that outlived the kill would rightly be stopped.
  await crew.shell("r", 'echo $$ > "$run/pid"; exec sleep 120');
  const worker = await crew.pid("r");
  await crew.crash("r");
  Deno.kill(worker, "SIGKILL");
  await eventually(() => !isAlive(worker));
  // On macOS start times are whole seconds, so it must start in a later one. Those of `ps` can lag the clock's.
  const secondOfPs = () => new Deno.Command("sh", { args: ["-c", "ps -o lstart= -p $$"] }).outputSync().stdout.join();
  const second = secondOfPs();
  await eventually(() => !isMacos() || secondOfPs() !== second);
  // It leads a group, as a worker does.
  const innocent = crew.spawn(["-e", "setpgrp; $| = 1; print 1; sleep 120"], { program: "perl" });
  await eventually(() => innocent.stdout === "1");
  const { pid } = innocent;
  const beat = crew.json("r", "heartbeat.json");
  const reused = { ...beat, pid, worker: { ...beat.worker, pid }, strays: [{ pid, started: beat.started }] };
  crew.write(crew.record("r", "heartbeat.json"), JSON.stringify(reused));
  assert.equal(await crew.ok(["stop", "r"]), "r had crashed; nothing was left running\n");
  assert.ok(isAlive(pid));
});

Deno.test("stopping a boss stops its attached helper and leaves its detached one working", async () => {
  await using crew = new Crew();
  crew.script("held", HELD);
  const helper = `'${executable()}' run --agent text`;
  await crew.shell("boss", `${helper} --detach --id free -- held; ${helper} --id bound -- held`);
  const [free, bound] = await Promise.all([crew.pid("free"), crew.pid("bound")]);
  await crew.ok(["stop", "boss"]);
  assert.deepEqual([free, bound].map(isAlive), [true, false]);
  assert.equal(crew.json("bound").outcome.kind, "cancelled");
  crew.write("go", "");
  await crew.ok(["wait", "free"]);
  assert.equal(crew.json("free").parent, crew.record("boss"));
});

Deno.test("a run whose worker is terminated just before its recorder is cancelled; the worker alone, failed", async () => {
  await using crew = new Crew();
  await Promise.all(["both", "alone"].map((id) => crew.shell(id, 'echo $$ > "$run/pid"; exec sleep 120')));
  const [both, alone] = await Promise.all([crew.pid("both"), crew.pid("alone")]);
  // The second signal follows as soon as the recorder has reaped its worker.
  const inTurn = "kill $1; while kill -0 $1 2>/dev/null; do :; done; kill $2";
  await crew.run(["-c", inTurn, "sh", `${both}`, `${crew.recorder("both")}`], { program: "sh" });
  Deno.kill(alone, "SIGTERM");
  await crew.run(["wait", "both", "alone"]);
  assert.deepEqual(["both", "alone"].map((id) => crew.json(id).outcome.kind), ["cancelled", "failed"]);
});
