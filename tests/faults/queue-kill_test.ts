/** The queue under SIGKILL, races and restarts. FAULT_SEED chooses the victims. */
import assert from "node:assert/strict";
import { QueueBox } from "../e2e/queue-box.ts";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive, liveProcesses, signal } from "../support/processes.ts";

const SEED = Number(Deno.env.get("FAULT_SEED") ?? 1);

/** Notes its start, and how many of its kind are alive. It outlives its recorder until it is stopped or let go. */
const WORKER = String.raw`
echo "${"$"}{2%|*}" >>"$BOX/started"
echo '{"type":"system","subtype":"init","session_id":"s'$$'","tools":[]}'
echo $$ >>"$BOX/pids"
ps -o stat= -p "$(paste -sd, "$BOX/pids")" | grep -vc '^ *Z' >>"$BOX/alive"
sleep 0.4
echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."}'`;

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => `${prefix}${n + 10}`);
const plain = (tasks: string[]) => Object.fromEntries(tasks.map((name) => [name, ""]));
const mostAlive = (box: QueueBox) => Math.max(...box.read("alive").trim().split("\n").map(Number));

function beatingPid(box: QueueBox, record: string): number[] {
  try {
    return [JSON.parse(box.read(box.record(record, "heartbeat.json"))).pid];
  } catch {
    return [];
  }
}

Deno.test("30 tasks start once each, three at a time, while recorders and the server are killed", async () => {
  await using box = new QueueBox();
  box.script("claude", WORKER);
  let seed = SEED;
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const tasks = names("t", 30);
  const ids = await box.add(["--jobs", "3", ...box.tasks(plain(tasks))]);
  const kills = { server: 0, recorder: 0 };
  const isWaiting = (id: string) => JSON.parse(box.read(box.record(id, "state.json"))).queue.waiting;
  for (const deadline = performance.now() + 120_000; ids.some(isWaiting);) {
    assert.ok(performance.now() < deadline, `seed ${SEED}: the queue has stopped`);
    await new Promise((resolve) => setTimeout(resolve, random() * 800));
    const rows = liveProcesses();
    const live = (pid: number) => rows.some((row) => row.pid === pid && /agent-stream/.test(row.command));
    const servers = beatingPid(box, ".queue/server").filter(live);
    // The server's children include the recorders that have yet to claim their task.
    const starting = servers.flatMap((pid) => descendants(pid, rows).filter(({ parent }) => parent === pid));
    const recorders = [...ids.flatMap((id) => beatingPid(box, id)), ...starting.map(({ pid }) => pid)].filter(live);
    const kind = random() < 0.4 ? "server" : "recorder";
    const victims = kind === "server" ? servers : recorders;
    if (victims.length > 0) {
      signal(victims[Math.floor(random() * victims.length)], "SIGKILL");
      kills[kind]++;
    }
    // With nothing left alive, the timer is what carries on.
    if (servers.length + recorders.length === 0) await box.ok(["fleet", "up", "--tick"]);
  }
  await box.ok(["fleet", "up", "--tick"]);
  const healths = await eventually(async () => {
    const found = await box.healths();
    assert.deepEqual(tasks.filter((name) => !["done", "crashed"].includes(found[name])), [], `seed ${SEED}`);
    return found;
  });
  assert.ok(kills.server > 0 && kills.recorder > 0, JSON.stringify(kills));
  const starts = (name: string) => box.started().filter((each) => each === name).length;
  // A recorder that dies between taking its task and starting the agent leaves a crash, and never a second try.
  const wrong = tasks.filter((name) => starts(name) !== 1 && !(starts(name) === 0 && healths[name] === "crashed"));
  assert.deepEqual(wrong, [], `seed ${SEED}`);
  assert.ok(mostAlive(box) <= 3, `seed ${SEED}: ${mostAlive(box)} at once`);
});

Deno.test("commands that race to add and resume start each task once, within --jobs", async () => {
  await using box = new QueueBox();
  box.script("claude", WORKER);
  const batches = ["a", "b", "c"].map((prefix) => box.tasks(plain(names(prefix, 2))));
  const add = (files: string[]) => box.run(["queue", "add", "--agent", "claude", ...files]);
  await box.ok(["queue", "pause"]);
  const added = await Promise.all([...batches, batches[0]].map(add));
  assert.deepEqual(added.map(({ code }) => code).sort(), [0, 0, 0, 2]);
  await Promise.all([1, 2, 3].map(() => box.ok(["queue", "resume"])));
  await box.ok(["queue", "wait"]);
  assert.deepEqual(box.started().sort(), ["a10", "a11", "b10", "b11", "c10", "c11"]);
  assert.ok(mostAlive(box) <= 2);
});

Deno.test("after a restart the queue says that nothing serves it, and the timer or resume carries on", async () => {
  await using box = new QueueBox();
  const ids = await box.add(["--jobs", "1", ...box.tasks({ a: "hold", b: "hold", c: "" })]);
  const restart = async (at: number) => {
    await eventually(() => box.started().length === at + 1);
    const records = [".queue/server", ids[at]];
    const { worker } = await eventually(() => {
      const beat = JSON.parse(box.read(box.record(ids[at], "heartbeat.json")));
      return beat.worker !== null && beat;
    });
    const pids = [...records.flatMap((record) => beatingPid(box, record)), worker.pid];
    for (const name of ["SIGSTOP", "SIGKILL"] as const) for (const pid of pids) signal(pid, name);
    await eventually(() => !pids.some(isAlive));
    for (const path of records.map((record) => box.record(record, "heartbeat.json"))) {
      box.write(path, JSON.stringify({ ...JSON.parse(box.read(path)), boot: "an earlier boot" }));
    }
  };
  await restart(0);
  assert.deepEqual(await box.healths(), { a: "crashed", b: "stalled", c: "stalled" });
  assert.match(await box.ok(["explain", "c"]), /Nothing is serving the queue since the machine restarted/);
  assert.equal((await box.run(["queue", "wait"])).code, 3);
  await box.ok(["fleet", "up", "--tick"]);
  await restart(1);
  await box.ok(["queue", "resume"]);
  await box.ok(["wait", "c"]);
  assert.deepEqual(await box.healths(), { a: "crashed", b: "crashed", c: "done" });
  assert.deepEqual(box.started(), ["a", "b", "c"]);
});

Deno.test("a crashed task's agent is stopped before its slot is used again, and what follows it is held", async () => {
  await using box = new QueueBox();
  const [id] = await box.add(["--jobs", "1", ...box.tasks({ a: "hold", b: "" })]);
  await box.add(["--after", "a", ...box.tasks({ c: "" })]);
  const { pid, worker } = await eventually(() => {
    const beat = JSON.parse(box.read(box.record(id, "heartbeat.json")));
    return beat.worker !== null && box.started().length === 1 && beat;
  });
  signal(pid, "SIGKILL");
  await eventually(() => box.started().includes("b"));
  assert.ok(!isAlive(worker.pid));
  assert.match((await box.run(["wait", "c"])).stdout, /^c blocked: It was to follow a, which is crashed/);
});

Deno.test("a stop that races a start leaves the task cancelled, and started at most once", async () => {
  await using box = new QueueBox();
  const tasks = names("s", 4);
  await box.ok(["queue", "pause"]);
  await box.add(["--jobs", "4", ...box.tasks(Object.fromEntries(tasks.map((name) => [name, "hold"])))]);
  const stops = tasks.map(async (name, at) => {
    await new Promise((resolve) => setTimeout(resolve, at * 250));
    await box.ok(["stop", name]);
  });
  await Promise.all([box.ok(["queue", "resume"]), ...stops]);
  assert.deepEqual(Object.values(await box.healths()), tasks.map(() => "cancelled"));
  assert.equal(new Set(box.started()).size, box.started().length);
});
