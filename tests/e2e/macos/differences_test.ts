import assert from "node:assert/strict";
import { Crew, HELD } from "../../actions/control/crew.ts";
import { becomes, listed, privateTmux } from "../../recorder/interactive/seats.ts";
import { executable, projectRoot, type Sandbox, sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { IN_MACOS_SANDBOX, onMacos, STAND_INS } from "../../support/macos.ts";
import { isAlive, liveProcesses } from "../../support/processes.ts";
import { QueueBox } from "../queue-box.ts";
import { recorded, shell } from "../workers.ts";

/** The processes for which the machine is being kept awake. */
const keptAwake = (box: Sandbox) =>
  liveProcesses().filter(({ command }) => command.startsWith(`caffeinate for ${box.home} `))
    .map(({ command }) => Number(command.split(" ").at(-1)));
const holds = (box: Sandbox, count: number) => eventually(() => assert.equal(keptAwake(box).length, count));

await onMacos(() => {
  Deno.test("inside a sandbox a live run is not crashed, pruned or said to be stopped, and a dead one is seen", async () => {
    await using crew = new Crew();
    await crew.shell("r", HELD);
    const worker = await crew.pid("r");
    const inside = (...args: string[]) => crew.run(args, { env: IN_MACOS_SANDBOX });
    const health = async () => JSON.parse((await inside("list", "--json")).stdout)[0].health;
    assert.equal(await health(), "working");
    assert.equal((await inside("prune", "--older-than", "1s")).code, 0);
    assert.equal(await health(), "working");
    const stop = await inside("stop", "r");
    assert.equal(stop.code === 0, !isAlive(worker), stop.stdout + stop.stderr);

    await crew.shell("dead", HELD);
    await crew.crash("dead");
    await eventually(async () =>
      assert.match((await inside("explain", "dead", "--json")).stdout, /"health": ?"crashed"/)
    );
  });

  Deno.test("a run that died at a restart is crashed under a new host name, but not on another Mac", async () => {
    await using crew = new Crew();
    await crew.shell("r", HELD);
    await crew.crash("r");
    crew.write(
      crew.record("r", "heartbeat.json"),
      JSON.stringify({ ...crew.json("r", "heartbeat.json"), host: "dhcp-7" }),
    );
    const seen = async (env) => JSON.parse(await crew.ok(["list", "--json"], { env }))[0];
    assert.match((await seen({ MAC_BOOT: "later" })).reason, /^The machine restarted/);
    assert.notEqual((await seen({ MAC_BOOT: "later", MAC_ID: "another" })).health, "crashed");
  });

  Deno.test("a roster finds a Mac by the name that it keeps on every network", async () => {
    await using crew = new Crew();
    const seats = [{ name: "seat", machine: "studio-mac", cwd: crew.dir, command: ["true"] }];
    crew.write("home/.config/agent-stream/roster.json", JSON.stringify({ seats }));
    assert.equal(JSON.parse((await crew.run(["fleet", "status", "--json"])).stdout)[0].name, "seat");
  });

  Deno.test("stop finds ten daemons by their mark, and spares a process that only has it as an argument", async () => {
    await using crew = new Crew();
    const daemon = `(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$ >> daemons; exec sleep 60' &)`;
    await crew.shell("r", `for n in 0 1 2 3 4 5 6 7 8 9; do ${daemon}; done; ${HELD}`);
    const daemons = () => crew.read("daemons").trim().split("\n").map(Number);
    await eventually(() => daemons().length === 10);
    const mark = `AGENT_STREAM_TREE=${crew.json("r", "heartbeat.json").worker.token}`;
    const bystander = crew.spawn(["-e", "sleep 60", mark], { program: "perl" });
    await crew.ok(["stop", "r"]);
    assert.deepEqual([...daemons(), bystander.pid].filter(isAlive), [bystander.pid]);
  });

  Deno.test("a silent build of short processes outlasts --idle-timeout", async () => {
    await using box = sandbox();
    const run = box.spawn(shell("text", "while [ ! -e go ]; do sleep 0.2; done", "--idle-timeout", "2s"));
    await eventually(() => run.exited || JSON.parse(recorded(box, "heartbeat.json")).silent_s >= 3);
    box.write("go", "");
    assert.equal((await run.wait()).code, 0);
  });

  Deno.test("Claude's missing login is put down to the keychain only over ssh", async () => {
    await using box = sandbox();
    const script = `cat '${projectRoot}/fixtures/streams/claude/no-key.jsonl'; exit 1`;
    for (const [id, SSH_CONNECTION] of [["far", "127.0.0.1 1 127.0.0.1 22"], ["near", undefined]]) {
      await box.run(["run", "--id", id, "--agent", "claude", "--", "sh", "-c", script], { env: { SSH_CONNECTION } });
    }
    const reasons = Object.fromEntries((await listed(box)).map(({ id, reason }) => [id, reason]));
    assert.match(reasons.far, /keychain.*\/login.*CLAUDE_CODE_OAUTH_TOKEN/);
    assert.doesNotMatch(reasons.near, /keychain/);
  });

  Deno.test("the timer is loaded once the old one has unloaded, with the agents' own folders", async () => {
    await using box = sandbox();
    box.script("launchctl", `exec '${STAND_INS}/launchctl' "$@"`);
    const env = { CLAUDE_CONFIG_DIR: "/work/claude", CODEX_HOME: "~/codex" };
    const { code, stderr } = await box.run(["fleet", "service", "--install"], { env });
    assert.equal(code, 0, stderr);
    assert.ok(box.read("home/loaded").includes("<key>CLAUDE_CONFIG_DIR</key><string>/work/claude<"));
    assert.ok(box.read("home/loaded").includes(`<key>CODEX_HOME</key><string>${box.home}/codex<`));
  });

  Deno.test("a seat may have a dot in its name, and a command longer than tmux takes", async () => {
    await using box = sandbox();
    await using tmux = privateTmux(box);
    await tmux.up({ name: "api.v2", command: ["sh", "-c", "echo ${#0} >length; sleep 60", "x".repeat(40_000)] });
    await eventually(() => box.read("length") === "40000\n");
    assert.equal(await tmux.run("list-windows", "-a", "-F", "#W"), "api_v2");
  });

  Deno.test("a headless run keeps the Mac awake until it ends, unless that is switched off", async () => {
    await using crew = new Crew();
    crew.env.AGENT_STREAM_STAY_AWAKE = "0";
    await crew.shell("off", HELD);
    delete crew.env.AGENT_STREAM_STAY_AWAKE;
    await crew.shell("r", HELD);
    await eventually(() => assert.deepEqual(keptAwake(crew), [crew.recorder("r")]));
    crew.write("go", "");
    await holds(crew, 0);
  });

  Deno.test("an interactive agent keeps the Mac awake in a turn, and not at rest", async () => {
    await using box = sandbox();
    await using tmux = privateTmux(box);
    const hook = (name: string) => `echo '{"session_id":"s","hook_event_name":"${name}"}' | '${executable()}' hook`;
    box.script("claude", `${hook("UserPromptSubmit")}; until [ -e go ]; do sleep 0.2; done; ${hook("Stop")}; sleep 60`);
    await tmux.up({ name: "seat", agent: "claude" });
    await holds(box, 1);
    box.write("go", "");
    await becomes(box, "idle");
    await holds(box, 0);
  });

  Deno.test("a queue keeps the Mac awake while a task waits and nothing of its own runs", async () => {
    await using box = new QueueBox();
    const first = ["run", "--detach", "--id", "first", "--agent", "claude", "first|hold"];
    await box.run(first, { env: { AGENT_STREAM_STAY_AWAKE: "0" } });
    await box.add(["--after", "first", ...box.tasks({ second: "quick" })]);
    await holds(box, 1);
    assert.deepEqual(box.started(), ["first"]);
    box.write("go", "");
    await box.ok(["queue", "wait"]);
    await holds(box, 0);
  });
});
