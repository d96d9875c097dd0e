import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { sandbox } from "../../support/cli.ts";
import { whereIs } from "../../support/sshd.ts";

const ODD = `a b'c"d %h $HOME \${X} & <e> \\n ; é\nExecStartPost=/bin/false`;
const UNITS = "home/.config/systemd/user";

function testWith(program, name, fn) {
  const missing = !whereIs(program);
  if (missing && Deno.env.get("CI") && Deno.build.os === "linux") throw new Error(`"${name}" needs ${program}.`);
  Deno.test({ name: missing ? `${name} (skipped: install ${program} to run this)` : name, ignore: missing, fn });
}

/** A sandbox whose service managers only note how they were called. */
function managed(script = "") {
  const box = sandbox();
  for (const name of ["systemctl", "launchctl"]) box.script(name, `echo "$*" >>${box.path("calls")}\n${script}`);
  return box;
}

function service(box, platform, args, env = {}) {
  return box.run(["fleet", "service", "--platform", platform, ...args], { env });
}

testWith("systemd-analyze", "systemd accepts the units, and reads odd paths back as they were", async () => {
  await using box = managed();
  const { code, stdout, stderr } = await service(box, "systemd", ["--install", "--roster", `/${ODD}`], {
    TMUX_TMPDIR: `/${ODD}`,
    ANTHROPIC_API_KEY: "dummy-secret",
  });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /loginctl enable-linger/);
  assert.doesNotMatch(box.read(UNITS, "agent-stream-fleet.service"), /dummy-secret|^ExecStartPost/m);

  const units = ["service", "timer"].map((kind) => box.path(UNITS, `agent-stream-fleet.${kind}`));
  const verify = (env) =>
    box.run(["--user", "--man=no", "verify", ...units], {
      program: whereIs("systemd-analyze"),
      env: { XDG_RUNTIME_DIR: box.dir, ...env },
    });
  const verdict = await verify({});
  assert.equal(verdict.code, 0, verdict.stderr);
  assert.doesNotMatch(verdict.stderr, /agent-stream-fleet/);
  // At this level systemd prints the units as it understood them.
  const understood = (await verify({ SYSTEMD_LOG_LEVEL: "debug" })).stdout;
  assert.ok(understood.includes(`Environment: TMUX_TMPDIR=/${ODD}\n`), understood);
  assert.match(understood, /KillMode: process/);
  assert.match(understood, /OnUnitActiveSec: 2min/);
  assert.match(understood, /Command Line: .* fleet up --tick --roster "\/a b'c\\"d %h \\\$\\\$HOME .*=\/bin\/false"$/m);
});

testWith("python3", "a plist parser reads the launchd agent back as it was meant", async () => {
  await using box = managed();
  const printed = await service(box, "launchd", ["--roster", `/\r${ODD}`, "--machine", "mac"], {
    TMUX_TMPDIR: `/${ODD}`,
  });
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";
  const parsed = await box.run(["-c", script], { program: whereIs("python3"), stdin: printed.stdout });
  assert.equal(parsed.code, 0, printed.stderr + parsed.stderr);
  const agent = JSON.parse(parsed.stdout);
  const tick = ["fleet", "up", "--tick", "--roster", `/\r${ODD}`, "--machine", "mac"];
  assert.deepEqual(agent.ProgramArguments.slice(-tick.length), tick);
  assert.deepEqual(Object.keys(agent.EnvironmentVariables), [
    "PATH",
    "LANG",
    "HOME",
    "AGENT_STREAM_HOME",
    "TMUX_TMPDIR",
  ]);
  assert.equal(agent.EnvironmentVariables.TMUX_TMPDIR, `/${ODD}`);
  assert.deepEqual([agent.RunAtLoad, agent.StartInterval, agent.AbandonProcessGroup], [true, 120, true]);
  assert.ok(!existsSync(box.path("calls")) && !existsSync(box.path("home/Library")));
});

Deno.test("the systemd timer is started on install, and stopped before its files go", async () => {
  await using box = managed();
  await service(box, "systemd", ["--install"]);
  assert.match((await service(box, "systemd", ["--uninstall"])).stdout, /^Removed .* The runs carry on\.\n$/);
  assert.deepEqual(box.read("calls").replaceAll("agent-stream-fleet.", "").trim().split("\n"), [
    ...["--user daemon-reload", "--user enable timer", "--user restart timer"],
    ...["--user disable --now timer", "--user stop service", "--user daemon-reload"],
  ]);
  assert.deepEqual([...Deno.readDirSync(box.path(UNITS))], []);
  assert.match((await service(box, "systemd", ["--uninstall"])).stdout, /not installed/);
});

Deno.test("a launchd agent is installed though there was none to unload", async () => {
  await using box = managed('[ "$1" != bootout ]');
  const plist = box.path("home/Library/LaunchAgents/agent-stream.fleet.plist");
  assert.equal((await service(box, "launchd", ["--install"])).code, 0);
  assert.ok(box.read("calls").endsWith(`bootstrap gui/${Deno.uid()} ${plist}\n`));
  assert.ok(existsSync(plist));
  await service(box, "launchd", ["--uninstall"]);
  assert.ok(!existsSync(plist));
});

Deno.test("a timer that could not be started is not called installed", async () => {
  await using box = managed("echo 'Failed to connect to bus' >&2; exit 1");
  const { code, stdout, stderr } = await service(box, "systemd", ["--install"]);
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /daemon-reload` failed: Failed to connect to bus/);
});
