import assert from "node:assert/strict";
import { displayed, GATE, pidIn, recorded, RESULT, shell, stateOf } from "../e2e/workers.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";

const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
const { denoDir } = JSON.parse(new TextDecoder().decode(info.stdout));

Deno.test("an exception in a timer, a promise or the reading of output does not end the run", async () => {
  await using box = sandbox();
  const faulty = box.write(
    "faulty.ts",
    `import { main } from "${projectRoot}/src/ui/cli/commands/main.ts";
    import { HeartbeatWriter } from "${projectRoot}/src/recorder/heartbeat-writer.ts";
    const { start } = HeartbeatWriter.prototype;
    HeartbeatWriter.prototype.start = function (...args) {
      start.apply(this, args);
      setInterval(() => { Promise.reject(new Error("planted")); throw new Error("planted"); }, 20);
    };
    const { RawCapture } = await import("${projectRoot}/src/store/record/raw-capture.ts");
    const { saveStderr } = RawCapture.prototype;
    RawCapture.prototype.saveStderr = function (bytes) { saveStderr.call(this, bytes); throw new Error("planted"); };
    Deno.exit(await main(Deno.args));`,
  );
  const deno = ["run", "-Aq", "--cached-only", "--config", `${projectRoot}/deno.json`, faulty];
  const worker = shell("claude", `${GATE}; yes "" | head -n 300000 >&2; ${RESULT}`);
  const run = box.spawn([...deno, ...worker], { program: Deno.execPath(), env: { DENO_DIR: denoDir } });
  await displayed(box, "the recorder met an internal error, and carries on: planted");
  box.write("go", "");
  assert.equal((await run.wait()).code, 0);
  assert.equal(recorded(box, "stderr.txt").length, 300_000);
  assert.deepEqual([stateOf(box).outcome.kind, stateOf(box).counts.warnings], ["success", 1]);
});

Deno.test("Ctrl-C between an ACP agent's exit and its restart cancels the run", async () => {
  await using box = sandbox();
  // It refuses the first offer, and leaves a child that holds the gap open by ignoring TERM.
  const agent = box.script(
    "agent",
    `trap "" TERM; read -r offer; echo $$ >> starts; sleep 30 &
    id=$(echo "$offer" | sed 's/.*"id":\\([^,}]*\\).*/\\1/')
    echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":-32602,"message":"too new"}}'; read -r rest`,
  );
  const run = box.spawn(["run", "--id", "r", "--agent", "acp", "Greet.", "--", agent]);
  const first = await pidIn(box, "starts");
  await eventually(() => !isAlive(first));
  run.kill("SIGINT");
  await run.wait();
  assert.equal(stateOf(box).outcome.kind, "cancelled");
});

Deno.test("a suspended recorder is reported as such, and loses nothing once it is woken", async () => {
  await using box = sandbox();
  const run = box.spawn(shell("text", `echo ready; ${GATE}; seq 30000`, "--stall-after", "1s"));
  await displayed(box, "ready");
  run.kill("SIGSTOP");
  box.write("go", "");
  await eventually(async () => assert.match((await box.run(["explain", "r"])).stdout, /The recorder is suspended/), {
    intervalMs: 1000,
  });
  run.kill("SIGCONT");
  assert.equal((await run.wait()).code, 0);
  assert.deepEqual(recorded(box, "log.txt").split("\n").slice(1, -1).map(Number), [...Array(30001).keys()].slice(1));
});

Deno.test("acp-bridge holds its agent back when its reader is far behind, and drops nothing", async () => {
  await using box = sandbox();
  const megabyte = `{"jsonrpc":"2.0","method":"_filler"}`.padEnd(1023).concat("\n").repeat(1024);
  box.write("megabyte", megabyte);
  const agent = "for n in $(seq 24); do cat megabyte; echo $n > sent; done";
  const run = box.spawn(["acp-bridge", "--task", "Greet.", "--", "sh", "-c", agent], { readStdout: false });
  await eventually(() => Number(box.read("sent")) >= 7);
  let received = 0;
  for await (const bytes of run.child.stdout) {
    received += bytes.length;
    assert.ok(Number(box.read("sent")) <= received / megabyte.length + 10);
    // At first, slower than the agent.
    if (received < 4 * megabyte.length) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  assert.equal(received, 24 * megabyte.length);
});
