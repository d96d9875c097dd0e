import assert from "node:assert/strict";
import { fullScreenClaude } from "../recorder/interactive/full-screen.ts";
import { becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { standIn } from "../recorder/interactive/stand-in.ts";
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { terminal } from "../support/tmux.ts";
import { assertOneLineError } from "./workers.ts";

const RUN = ["run", "--interactive", "--agent", "claude"];

async function ok(box: Sandbox, ...args: string[]) {
  const { code, stdout, stderr } = await box.run(args);
  assert.equal(code, 0, stderr);
  return stdout;
}

function withAgent(box: Sandbox) {
  box.script("claude", fullScreenClaude());
  box.script("agent-stream", `exec '${executable()}' "$@"`);
  return privateTmux(box);
}

const advice = async (box: Sandbox, ...run: string[]) =>
  JSON.parse(await ok(box, "explain", ...run, "--json")).next.map(({ command }) => command);
const verbs = (commands: string[]) => commands.map((command) => command.split(" ")[1]);
const shows = (box: Sandbox, file: string, text: string) => eventually(() => assert.equal(box.read(file), text));

Deno.test("what cannot work with --interactive is refused before anything starts", async () => {
  await using box = sandbox();
  await using tmux = withAgent(box);
  for (const flag of ["--timeout 1m", "--permission ask", "--format text", "--check", "--linger 1s"]) {
    assertOneLineError(await box.run([...RUN, "--detach", ...flag.split(" ")]), 2, /cannot work with --interactive/);
  }
  assertOneLineError(await box.run(RUN), 2, /needs a terminal.*--detach/);
  assertOneLineError(await box.run([...RUN, "--detach", "--model", "m", "--", "claude"]), 2, /--model cannot/);
  assertOneLineError(await box.run([...RUN, "--detach", "do it", "--", "cat"]), 2, /task cannot reach "cat"/);
  assertOneLineError(await box.run(["run", "--interactive", "--detach", "--agent", "claud"]), 2, /"claude"\?/);
  assert.equal(await tmux.run("list-windows", "-a"), "");
});

Deno.test("an interactive run has its caller's environment, name, worktree and notifier, and is no seat", async () => {
  await using box = sandbox();
  await using tmux = withAgent(box);
  const git = "git init -q app && git -C app -c user.name=A -c user.email=a@b.invalid commit -q --allow-empty -m A";
  await box.run(["-c", git], { program: "sh" });
  await tmux.run("new-session", "-d", "sleep 600");
  const start = [...RUN, "--detach", "--name", "job", "--worktree", "--cwd", "app"];
  const notify = ["--notify", 'echo $AGENT_STREAM_HEALTH >>"$HOME/told"', "--stall-after", "9m"];
  const env = { KEY: "it's mine", TERM: "caller", AGENT_STREAM_PARENT: "/boss" };
  assert.equal((await box.run([...start, ...notify, "--id", "a", "--task", "-v is broken"], { env })).stdout, "a\n");
  await shows(box, "home/prompts", "-v is broken\n");
  assertOneLineError(await box.run(start), 2, /already called "job"/);
  assert.match((await tmux.up({ name: "job", agent: "claude" })).stdout, /left alone: running/);
  assert.equal([...Deno.readDirSync(`${box.streamHome}/worktrees`)].length, 1);
  const { seat, spec, parent } = JSON.parse(box.read(box.record("a", "header.json")));
  assert.deepEqual([seat, spec.interactive, spec.stallAfterMs, parent], [undefined, true, 540_000, "/boss"]);

  await ok(box, "send", "job", '%echo "$KEY/$AGENT_STREAM_PARENT/$(echo $TERM | grep caller)" | tee made >"$HOME/env"');
  assert.equal(box.read("home/env"), "it's mine//\n");
  await ok(box, "stop", "job");
  assert.match(JSON.parse(await ok(box, "state", "job")).worktree.changes, /: made$/);
  await eventually(() => assert.match(box.read("home/told"), /cancelled|done/));
  assertOneLineError(await box.run(["peek", "job"]), 1, /has no window/);
});

Deno.test("answer is refused inside an interactive agent, but not in a shell beside it", async () => {
  await using box = sandbox();
  await using tmux = withAgent(box);
  await ok(box, ...RUN, "--detach", "--name", "boss");
  await ok(box, ...RUN, "--detach", "--name", "job", "ask");
  await becomes(box, "blocked", "job");
  const answer = (file: string) => `agent-stream answer job allow >"$HOME/${file}" 2>&1`;
  await ok(box, "send", "boss", `%${answer("inside")}; agent-stream run --id helper --format text -- true`);
  assert.match(box.read("home/inside"), /approvals stay with the person/);
  assert.match(JSON.parse(await ok(box, "state", "helper")).parent, /\/runs\/\d/);
  assert.deepEqual(verbs(await advice(box, "job")), ["answer", "peek", "attach", "follow"]);
  await tmux.run("new-window", "-t", "agent-stream:", answer("beside"));
  await eventually(() => assert.match(box.read("home/beside"), /^allowed r1/));
});

Deno.test("answer is refused inside an agent that a person started, too", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  await agent.fire("SessionStart", { source: "startup" });
  await agent.run('"$BIN" answer last allow 2>"$HOME/said"; true');
  assert.match(box.read("home/said"), /approvals stay with the person/);
  assert.doesNotMatch((await box.run(["answer", "last", "allow"])).stderr, /approvals stay/);
  assertOneLineError(await box.run(["peek", "last"]), 1, /started outside tmux/);
});

Deno.test("peek and explain show the screen of a program that reports nothing", async () => {
  await using box = sandbox();
  await using _tmux = withAgent(box);
  await ok(box, "run", "--interactive", "--detach", "--id", "r", "--", "sh", "-c", "printf '  \\033[31mHi\\n'; cat");
  await eventually(async () => assert.equal(await ok(box, "peek", "r"), "  Hi\n"));
  assert.equal(JSON.parse(await ok(box, "peek", "r", "--json")).screen, "  Hi");
  await becomes(box, "unknown");
  assert.equal(JSON.parse(await ok(box, "explain", "r", "--json")).screen, "  Hi");
  assert.match(await ok(box, "explain", "r"), /Its screen\n.* Hi\n/);
  assert.deepEqual(verbs(await advice(box, "r")), ["peek", "attach", "follow"]);
});

Deno.test("without --detach the terminal goes to the window, and the watcher peeks, sends, answers and attaches", async () => {
  await using box = sandbox();
  await using tmux = withAgent(box);
  await using first = await terminal(box, [executable(), ...RUN, "--name", "job", "Say hello."]);
  await first.waitFor("Did: Say hello.");
  await tmux.run("detach-client", "-s", "agent-stream");
  assert.equal(await first.exitCode(), 0);
  assert.match(await first.capture({ history: true }), /carries on/);

  await using term = await terminal(box, [executable(), "watch"], { columns: 120 });
  const press = (key: string, expected: string | RegExp) =>
    eventually(async () => {
      if (!(await term.capture()).match(expected)) await term.keys(key);
      assert.match(await term.capture(), new RegExp(expected));
    }, { intervalMs: 700 });
  await term.waitFor("S send  P peek  T attach");
  await term.keys("P");
  await term.waitFor(/live screen[^]*Did: Say hello\./);
  await term.keys("S");
  await term.waitFor("Your prompt:");
  await term.type("ask");
  await press("Enter", "live screen");
  assert.doesNotMatch(await term.waitFor(/Run rm -r build\?[^]*A answer/), /S send/);
  await term.keys("A");
  await press("y", "live screen");
  await term.waitFor("Did: ask");
  await term.keys("T");
  await eventually(async () => await tmux.run("list-clients") !== "");
  await term.type("typed there\n");
  await term.waitFor("Did: typed there");
  await term.keys("C-b", "d");
  await term.waitFor(/live screen[^]*Did: typed there/);
  await term.keys("q");
  assert.equal(await term.exitCode(), 0);
});

sshTest(
  "an agent on another machine is started, seen, attached to, and prompted once though the line drops",
  async () => {
    await using far = sandbox();
    await using farTmux = withAgent(far);
    await using near = sandbox();
    await using server = await new Sshd().start();
    const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
    const bin = far.script("as", `cd '${far.dir}'; exec env ${variables} '${executable()}' "$@"`);
    const file = near.write(
      "my board.json",
      JSON.stringify({ machines: [{ name: "far", root: far.record(""), bin }] }),
    );
    const board = ["--board", file];
    Object.assign(near.env, server.env);
    near.script("agent-stream", `exec '${executable()}' "$@"`);
    assert.equal(await ok(near, ...RUN, "--on", "far", "--id", "r", ...board), "far:r\n");
    await becomes(far, "idle");
    const [, peek, attach] = await advice(near, "far:r", ...board);
    assert.equal((await near.run(["-c", peek], { program: "sh" })).stdout.split("\n")[0], "  Stand-in agent");

    const ssh = server.env.AGENT_STREAM_SSH;
    const cutting = near.script(
      "cutting-ssh",
      `${ssh} "$@" | while IFS= read -r line; do [ "$line" = r ] && [ -e '${far.home}/prompts' ] && exit 255; printf '%s\\n' "$line"; done`,
    );
    const send = ["send", "far:r", "slow", ...board];
    assertOneLineError(
      await near.run(send, { env: { AGENT_STREAM_SSH: cutting } }),
      1,
      /may have acted.*safe to repeat/,
    );
    const again = await near.run(send);
    assert.deepEqual([again.code, again.stdout], [0, "far:r\n"]);
    assert.match(again.stderr, /not given again/);
    assert.equal((await near.run([...send, "--timeout", "1s"])).code, 124);
    assert.equal(far.read("home/prompts"), "slow\n");
    far.write("home/go", "");
    await ok(near, ...send);
    assert.equal(far.read("home/prompts"), "slow\nslow\n");

    await using term = await terminal(near, ["sh", "-c", attach]);
    await term.waitFor("Did: slow");
    await farTmux.run("detach-client", "-s", "agent-stream");
    assert.equal(await term.exitCode(), 0);
  },
);

Deno.test("an agent is not idle before it has taken its task, as an argument or as a first prompt", async () => {
  await using box = sandbox();
  await using _tmux = withAgent(box);
  for (const [id, task] of [["a", "Say hello."], ["b", "hello"]]) {
    await ok(box, ...RUN, "--detach", "--id", id, task);
    await ok(box, "wait", id, "--until", "idle");
    assert.equal(await ok(box, "read", id), `Did: ${task}\n`);
    assert.equal(box.read(box.record(id, "display.txt")).match(/\[idle\]/g).length, 1);
  }
});

Deno.test("a first prompt that is refused fails the run and tells the person, who can send another", async () => {
  await using box = sandbox();
  await using _tmux = withAgent(box);
  const notify = ["--notify", 'echo $AGENT_STREAM_HEALTH >>"$HOME/told"'];
  await ok(box, "run", "--interactive", "--detach", "--name", "job", ...notify, "!ls", "--", "claude");
  assert.match((await becomes(box, "failed")).reason, /task was not taken: .*as a command/);
  await shows(box, "home/told", "failed\n");
  await ok(box, "send", "job", "Hello.");
  await becomes(box, "idle");
});

Deno.test("a seat keeps inline settings that only the tmux server has", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  box.script("opencode", 'printf %s "$OPENCODE_CONFIG_CONTENT" >"$HOME/config"; exec cat');
  await tmux.run("new-session", "-d", "sleep 600");
  await tmux.run("set-environment", "-g", "OPENCODE_CONFIG_CONTENT", '{\n"permission": "ask"}');
  await tmux.up({ name: "a", agent: "opencode" });
  const { permission, plugin } = await eventually(() => JSON.parse(box.read("home/config")));
  assert.deepEqual([permission, plugin.length], ["ask", 1]);
});
