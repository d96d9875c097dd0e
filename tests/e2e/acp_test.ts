import assert from "node:assert/strict";
import { peerCommand, peerLog, type PeerScript } from "../support/acp-peer.ts";
import { type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";

const RUN = ["run", "--agent", "acp", "--id", "r", "--check"];
const BRIDGE = ["acp-bridge", "--task", "Greet."];

const runArgs = (box: Sandbox, script: PeerScript, ...flags: string[]) => [
  ...RUN,
  ...flags,
  "Greet.",
  "--",
  ...peerCommand(box, script),
];
const bridgeArgs = (box: Sandbox, script: PeerScript, ...flags: string[]) => [
  ...BRIDGE,
  ...flags,
  "--",
  ...peerCommand(box, script),
];
const recorded = (box: Sandbox, file: string) => box.read(box.record("r", file));
const outcome = (box: Sandbox) => JSON.parse(recorded(box, "state.json")).outcome.kind;
const parseLines = (text: string) => text.trimEnd().split("\n").map((line) => JSON.parse(line));
const happenings = (box: Sandbox) => peerLog(box).filter((line) => !line.startsWith("pid "));
const survivors = (box: Sandbox) => peerLog(box).filter((line) => /^pid /.test(line) && isAlive(+line.slice(4)));

for (const version of [1, 2] as const) {
  Deno.test(`a protocol ${version} run succeeds past a banner, an unknown request and a permission`, async () => {
    await using box = sandbox();
    const steps = [{ request: "_peer/unheard_of" }, { run: "make all" }, { say: "All done." }];
    const script = { speaks: [version], banner: "Welcome to peer!", models: ["small", "large"], steps };
    const { code, stdout, stderr } = await box.run(runArgs(box, script, "--model", "large", "--permission", "allow"));
    assert.equal(code, 0, stdout + stderr);
    assert.equal(outcome(box), "success");
    assert.match(stdout, /error -32601/);
    assert.match(recorded(box, "answer.txt"), /All done\./);
    assert.match(recorded(box, "events.jsonl"), /^Welcome to peer!\n/);
    assert.deepEqual(happenings(box), [
      ...["initialize 2", "session/new", "set model large", "session/prompt", "permission allow_once", "turn ended"],
      ...(version === 2 ? ["session/close"] : []),
      "stdin closed",
    ]);
    const sent = parseLines(recorded(box, "sent.jsonl"));
    const calls = sent.filter(({ method }) => method).map(({ id, method }) => `${id} ${method}`);
    assert.deepEqual(calls.slice(0, 4), [
      "1 initialize",
      "2 session/new",
      "4 session/set_config_option",
      "3 session/prompt",
    ]);
    assert.deepEqual(sent.find(({ result }) => result).result, { outcome: { outcome: "selected", optionId: "o3" } });
    assert.deepEqual(JSON.parse((await box.run(["state", "r", "--rebuild"])).stdout).outcome.kind, "success");
  });

  Deno.test(`the bridge denies a protocol ${version} agent that starts in a mode that never asks`, async () => {
    await using box = sandbox();
    const script = { speaks: [version], modes: ["yolo", "default"], steps: [{ run: "make all" }] };
    const { code, stdout, stderr } = await box.run(bridgeArgs(box, script, "--permission", "deny"));
    assert.equal(code, 0, stderr);
    assert.deepEqual(happenings(box).slice(2, 5), ["set mode default", "session/prompt", "permission reject_once"]);
    assert.ok(parseLines(stdout).every(({ jsonrpc }) => jsonrpc === "2.0"));
    assert.match((await box.run(["render", "acp-json"], { stdin: stdout })).stdout, /^refused$/m);
  });

  Deno.test(`Ctrl-C cancels a protocol ${version} turn without a signal`, async () => {
    await using box = sandbox();
    const run = box.spawn(runArgs(box, { speaks: [version], steps: [{ say: "Working." }, "await-cancel"] }));
    await eventually(() => assert.match(run.stdout, /Working\./));
    run.kill("SIGINT");
    await run.wait();
    assert.equal(outcome(box), "cancelled");
    assert.deepEqual(happenings(box).slice(3, 5), ["session/cancel", "turn ended"]);
    assert.deepEqual(happenings(box).filter((line) => line.startsWith("SIG")), []);
    assert.deepEqual(survivors(box), []);
  });
}

for (const [name, args] of [["run", runArgs], ["the bridge", bridgeArgs]] as const) {
  Deno.test(`${name} restarts an agent that refuses protocol 2, and offers 1`, async () => {
    await using box = sandbox();
    const { code, stdout, stderr } = await box.run(args(box, { speaks: [1], refusesNewer: true }));
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(happenings(box).filter((line) => /^init/.test(line)), ["initialize 2", "initialize 1"]);
    assert.equal(peerLog(box).filter((line) => line.startsWith("pid ")).length, 2);
    assert.match(stdout, /Hello\./);
    assert.deepEqual(survivors(box), []);
    if (args === runArgs) assert.equal(JSON.parse(recorded(box, "state.json")).counts.errors, 0);
  });

  Deno.test(`${name} reports an agent that exits 0 in the middle of its turn`, async () => {
    await using box = sandbox();
    const { code, stdout, stderr } = await box.run(args(box, { speaks: [2], steps: [{ say: "So." }, { exit: 0 }] }));
    // The bridge passes on the agent's own status.
    assert.equal(code !== 0, args === runArgs);
    assert.match(stdout + stderr, /before its turn ended|middle of/);
    if (args === runArgs) assert.equal(outcome(box), "error");
  });

  Deno.test(`${name} gives up on a program that never answers`, async () => {
    await using box = sandbox();
    const command = [...(args === runArgs ? [...RUN, "Greet."] : BRIDGE), "--start-timeout", "1s"];
    const { code, stdout, stderr } = await box.run([...command, "--", "sh", "-c", "cat >/dev/null"]);
    // The bridge passes on the agent's own status.
    assert.equal(code !== 0, args === runArgs);
    assert.match(stdout + stderr, /did not answer initialize/);
  });

  Deno.test(`${name} reports a login requirement as such`, async () => {
    await using box = sandbox();
    const { stdout, stderr } = await box.run(args(box, { speaks: [1], needsLogin: true }));
    assert.match(args === runArgs ? stdout : stderr, /log ?in/i);
    assert.deepEqual(happenings(box), ["initialize 2", "session/new", "stdin closed"]);
    if (args === runArgs) assert.equal(outcome(box), "error");
  });

  Deno.test(`${name} stops an agent that outstays its closed stdin`, async () => {
    await using box = sandbox();
    const env = { AGENT_STREAM_ACP_GRACE: "1" };
    const { code, stdout, stderr } = await box.run(args(box, { speaks: [1], lingers: true }), { env });
    if (args === runArgs) assert.equal(code, 0, stdout + stderr);
    assert.equal(happenings(box).at(-1), "SIGTERM");
    assert.deepEqual(survivors(box), []);
  });
}

Deno.test("Ctrl-C reaches the bridge's agent as session/cancel first", async () => {
  await using box = sandbox();
  const bridge = box.spawn(bridgeArgs(box, { speaks: [2], steps: [{ say: "Working." }, "await-cancel"] }));
  await eventually(() => assert.match(bridge.stdout, /Working\./));
  bridge.kill("SIGINT");
  assert.match((await bridge.wait()).stdout, /"stopReason":"cancelled"/);
  assert.deepEqual(happenings(box).slice(3), ["session/cancel", "turn ended", "session/close", "stdin closed"]);
});

Deno.test("neither a subagent's idle nor an idle with background work ends the turn", async () => {
  await using box = sandbox();
  const idle = { sessionUpdate: "state_update", state: "idle", stopReason: "end_turn" };
  const steps = [
    { update: { sessionUpdate: "state_update", state: "running" }, sessionId: "child" },
    { update: idle, sessionId: "child" },
    { run: "make one" },
    { update: { ...idle, background: [{ type: "subagent", sessionId: "other" }] } },
    { update: { sessionUpdate: "state_update", state: "running" } },
    { run: "make two" },
    { say: "Really done." },
  ];
  const { code, stdout } = await box.run(runArgs(box, { speaks: [1, 2], steps }, "--permission", "allow"));
  assert.equal(code, 0, stdout);
  assert.deepEqual(happenings(box).slice(3, 6), ["permission allow_once", "permission allow_once", "turn ended"]);
  assert.match(recorded(box, "answer.txt"), /Really done\./);
});

Deno.test("an agent that cannot be made to ask never gets the task under deny", async () => {
  await using box = sandbox();
  const { code } = await box.run(runArgs(box, { speaks: [2], modes: ["yolo"] }, "--permission", "deny"));
  assert.notEqual(code, 0);
  assert.equal(outcome(box), "error");
  assert.match(recorded(box, "display.txt"), /mode yolo does not ask before acting/);
  assert.ok(!happenings(box).includes("session/prompt"));
});

Deno.test("a model that the agent refuses fails the run and names the choices", async () => {
  await using box = sandbox();
  await box.run(runArgs(box, { speaks: [2], models: ["small", "large"] }, "--model", "huge"));
  assert.equal(outcome(box), "error");
  assert.match(recorded(box, "display.txt"), /refused model huge; it offers small, large/);
  assert.ok(!happenings(box).includes("session/prompt"));
});

Deno.test("the bridge takes its defaults from the environment, and options beat them", async () => {
  await using box = sandbox();
  const env = { AGENT_STREAM_ACP_PERMISSION: "deny", AGENT_STREAM_ACP_VERSION: "1" };
  const script: PeerScript = { speaks: [1, 2], steps: [{ run: "make" }] };
  const chosen = () => happenings(box).filter((line) => /^(initialize|permission)/.test(line));
  await box.run(bridgeArgs(box, script), { env });
  assert.deepEqual(chosen(), ["initialize 1", "permission reject_once"]);
  await box.run(bridgeArgs(box, script, "--permission", "allow", "--protocol-version", "2"), { env });
  assert.deepEqual(chosen(), ["initialize 2", "permission allow_once"]);
});
