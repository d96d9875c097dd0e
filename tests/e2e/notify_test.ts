import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Crew, HELD } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive, killTree } from "../support/processes.ts";

const LOG = 'cat >> "$HOME/told"';

function configure(crew: Crew, config: object): void {
  crew.write("home/.config/agent-stream/config.json", JSON.stringify(config));
}

function told(crew: Crew) {
  return crew.read("home/told").trim().split("\n").map((line) => JSON.parse(line));
}

function toldOf(crew: Crew, ...healths: string[]): Promise<void> {
  return eventually(() => assert.deepEqual(told(crew).map(({ health }) => health), healths));
}

Deno.test("each request and the ending are told once, with the run's list entry", async () => {
  await using crew = new Crew();
  configure(crew, { notify: LOG });
  await crew.asking("r", "ask-one ask-two", "--name", "job", "--stall-after", "2s");
  await eventually(() => crew.json("r", "heartbeat.json").beat > 5);
  await toldOf(crew, "blocked");
  assert.deepEqual(told(crew), JSON.parse(await crew.ok(["list", "--json"])));
  await crew.ok(["answer", "r", "allow"]);
  await toldOf(crew, "blocked", "blocked");
  await crew.ok(["answer", "r", "allow"]);
  await toldOf(crew, "blocked", "blocked", "done");
  assert.match(told(crew)[1].reason, /rm ask-two/);
});

Deno.test("a stall is told once and then the failure, by --notify in place of the config's command", async () => {
  await using crew = new Crew();
  configure(crew, { notify: ["touch", crew.path("wrong")] });
  await crew.shell("r", 'echo $$ > "$run/pid"; exec sleep 600', "--stall-after", "1s", "--notify", LOG);
  await eventually(() => crew.json("r", "heartbeat.json").inactive_s > 2);
  await toldOf(crew, "stalled");
  Deno.kill(await crew.pid("r"), "SIGKILL");
  await toldOf(crew, "stalled", "failed");
  assert.ok(!existsSync(crew.path("wrong")));
});

Deno.test("a notifier that hangs, fails or is missing changes nothing for the run", async () => {
  await using crew = new Crew();
  const notifiers = [
    "ps -o pgid= -p $$ > group; exec sleep 600",
    "echo noise; echo noise >&2; exit 9",
    "no-such-program",
  ];
  const panes = await Promise.all(
    notifiers.map((notify) => crew.ok(["run", "--agent", "claude", "--notify", notify, "hi"])),
  );
  const hanging = await eventually(() => Number(crew.read("group")) || false);
  assert.ok(isAlive(hanging));
  killTree(hanging);
  for (const pane of panes) assert.doesNotMatch(pane, /noise|no-such-program/);
});

Deno.test("what an agent writes reaches a notifier and the desktop as text", async () => {
  await using crew = new Crew();
  for (const program of ["notify-send", "osascript"]) crew.script(program, `printf '%s\\n' "$@" > desktop`);
  configure(crew, { notify: 'printf %s "$AGENT_STREAM_MESSAGE" > message', desktop: true });
  const text = `$(touch owned) \`touch owned\` '; touch owned; ' <b>&</b>`;
  crew.write("cause", `\x1b]0;title\x07${text}\n`);
  await crew.run(["run", "--agent", "claude", "--project", "--icon=x", "--", "sh", "-c", "cat cause >&2; exit 1"]);
  await eventually(() => assert.ok(crew.read("message").includes(text)));
  await eventually(() => assert.match(crew.read("desktop"), /--icon=x claude is failed\n.*\$\(touch owned\)/));
  if (Deno.build.os === "linux") assert.match(crew.read("desktop"), /\n--\n--icon.*&lt;b&gt;&amp;/s);
  assert.ok(!(crew.read("message") + crew.read("desktop")).includes("\x1b"));
  assert.ok(!existsSync(crew.path("owned")));
});

Deno.test("a project's config cannot name a command, and a broken user config costs only the notices", async () => {
  await using crew = new Crew();
  await crew.run(["init", "-q"], { program: "git" });
  for (const file of ["config", "theme"]) crew.write(`.agent-stream/${file}.json`, '{"notify":"touch owned"}');
  assert.equal((await crew.run(["run", "--agent", "claude", "hi"])).code, 0);
  configure(crew, { notfy: "true" });
  const { code, stdout, stderr } = await crew.run(["run", "--detach", "--agent", "claude", "hi"]);
  assert.match(stderr, /config.json: "notfy" is not a setting. Did you mean "notify".* notifications are off/);
  assert.equal(code, 0);
  assert.equal((await crew.ended(stdout.trim())).outcome.kind, "success");
  assert.ok(!existsSync(crew.path("owned")));
});

Deno.test("a crash is told once among several watchers, by their own notifier, and the record is untouched", async () => {
  await using crew = new Crew();
  await crew.shell("r", HELD, "--notify", "touch wrong");
  await crew.pid("r");
  await crew.crash("r");
  await crew.ok(["wait", "r", "--until", "crashed"]);
  const files = () => [...Deno.readDirSync(crew.record("r"))].map(({ name }) => name).sort();
  const before = files();
  configure(crew, { notify: LOG });
  await Promise.all([crew.run(["watch", "--once"]), crew.run(["watch", "--once"])]);
  await crew.run(["board", "--once"]);
  await toldOf(crew, "crashed");
  assert.equal(told(crew)[0].state.id, "r");
  assert.deepEqual(files(), before);
  assert.ok(!existsSync(crew.path("wrong")));
});

Deno.test("a list of arguments is run with ~ expanded, even after the folder that the run began in is gone", async () => {
  await using crew = new Crew();
  configure(crew, { notify: ["sh", "-c", 'echo "$AGENT_STREAM_RUN" > "$0"', "~/told"] });
  crew.write("scratch/file", "");
  const options = ["--dir", crew.path("elsewhere"), "--cwd", crew.dir];
  await crew.ok(["run", "--agent", "text", ...options, "--", "rm", "-r", "scratch"], { cwd: "scratch" });
  await eventually(() => assert.equal(crew.read("home/told"), `${crew.path("elsewhere")}\n`));
});
