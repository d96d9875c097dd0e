import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { Terminal } from "../support/tmux.ts";

const names = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
const roster = (box, ...seats) =>
  box.write(
    "home/.config/agent-stream/roster.json",
    JSON.stringify({ seats: seats.map((seat) => ({ cwd: box.dir, ...seat })) }),
  );
const text = (box, id, script, ...options) =>
  box.ok(["run", "--id", id, "--format", "text", ...options, "--", "sh", "-c", script]);

async function withWorktree(box) {
  box.write("home/.gitconfig", "[user]\nname = Ada\nemail = ada@example.invalid\n");
  box.write("repo/sub/a", "a");
  const git = (script) => box.ok(["-c", script], { program: "sh", cwd: "repo" });
  await git("git init -q -b main && git add . && git commit -qm a");
  await text(box, "tree", "true", "--worktree", "--cwd", "repo");
  return { git, tree: `${box.streamHome}/worktrees/tree` };
}

Deno.test("a finished seat stays finished when it is sent to, pruned or deleted", async () => {
  await using box = new Crew();
  roster(box, { name: "once", agent: "claude", task: "deploy", permission: "ask" });
  await box.ok(["fleet", "up"]);
  await box.ok(["wait", "once"]);
  const sent = (await box.ok(["send", "--detach", "once", "ask-more"])).trim();
  await box.asked(sent, "r1");
  await box.ok(["stop", "once"]);
  assert.match(await box.ok(["fleet", "up", "--dry-run"]), /left alone: finished/);
  await box.ok(["prune", "--keep", "0"]);
  assert.match(await box.ok(["fleet", "up", "--dry-run"]), /left alone: finished/);
  Deno.removeSync(box.record(""), { recursive: true });
  assert.equal(await box.ok(["fleet", "up", "--tick"]), "");
  assert.equal(JSON.parse(await box.ok(["fleet", "status", "--json"]))[0].status, "finished");
  assert.deepEqual(JSON.parse(await box.ok(["list", "--json"])), []);
  assert.equal(box.read("home/turns"), "x\n");
  assert.match(await box.ok(["fleet", "restart", "once"]), /started/);
  await box.ok(["wait", "once"]);
});

Deno.test("prune leaves a worktree while a run uses it, or might", async () => {
  await using box = new Crew();
  const { tree } = await withWorktree(box);
  Deno.symlinkSync(`${tree}/sub`, box.path("link"));
  await box.shell("live", `cd '${box.dir}'; ${HELD}`, "--cwd", "link");
  assert.match(await box.ok(["prune", "--keep", "0"]), /kept tree: .* is working in/);
  await box.ok(["stop", "live"]);
  for (const file of ["state.json", "header.json"]) box.write(box.record("live", file), "{");
  assert.match(await box.ok(["prune", "--keep", "0"]), /kept tree: .*live cannot be read/);
  Deno.removeSync(box.record("live"), { recursive: true });
  assert.match(await box.ok(["prune", "--keep", "0"]), /removed tree .* and its worktree/);
  assert.deepEqual(names(`${box.streamHome}/worktrees`), []);
});

Deno.test("a run that starts in a worktree just as prune takes it keeps the worktree", async () => {
  await using box = new Crew();
  const { tree } = await withWorktree(box);
  const start = `'${executable()}' run --detach --id late --agent text --cwd '${tree}' -- sleep 600`;
  box.script(
    "git",
    `PATH=\${PATH#*:}\ncase "$*" in *"worktree move ${tree} "*) ${start} >/dev/null;; esac\nexec git "$@"`,
  );
  assert.match(await box.ok(["prune", "--keep", "0"]), /kept tree: .* is working in/);
  assert.equal(box.read(tree, "sub/a"), "a");
  await box.ok(["stop", "late"]);
});

Deno.test("two prunes at once finish what a killed one left, with no error", async () => {
  await using box = new Crew();
  const { git } = await withWorktree(box);
  const wrapper = box.script(
    "git",
    'PATH=${PATH#*:}\ngit "$@" || exit\ncase "$*" in *"worktree move"*) kill -9 $PPID;; esac',
  );
  assert.equal((await box.run(["prune", "--keep", "0"])).code, 137);
  Deno.removeSync(wrapper);
  box.write(box.record(".pruned", "half", "log.txt"), "left");
  for (let n = 0; n < 50; n++) {
    box.write(
      box.record(`r${n}`, "state.json"),
      box.read(box.record("tree", "state.json")).replace(/"worktree":\{.*?\}/, '"worktree":null'),
    );
  }
  await Promise.all([box.ok(["prune", "--keep", "0"]), box.ok(["prune", "--keep", "0"])]);
  assert.deepEqual([names(box.record("")), names(`${box.streamHome}/worktrees`)], [[], []]);
  assert.equal(await git("git branch --format='%(refname:short)'; git worktree list | grep -c ."), "main\n1\n");
});

Deno.test("follow says so when its record is pruned under it", async () => {
  await using box = new Crew();
  await text(box, "long", "seq -f %0100g 30000");
  const follow = box.spawn(["follow", "long"], { readStdout: false });
  const reader = follow.child.stdout.getReader();
  await reader.read();
  await box.ok(["prune", "--keep", "0"]);
  while (!(await reader.read()).done);
  const { code, stderr } = await follow.wait();
  assert.equal(code, 1);
  assert.match(stderr, /deleted/);
});

Deno.test("a terminal is asked before a size with no unit, and before every seat is restarted", async () => {
  await using box = new Crew();
  box.script("../home/deploy", "echo x >> deploys");
  roster(box, { name: "deploy", command: ["~/deploy"] });
  await box.ok(["fleet", "up"]);
  await box.ok(["wait", "deploy"]);
  await text(box, "old", "true");
  const reply = async (args, question, word) => {
    await using screen = await Terminal.start(box, [executable(), ...args]);
    await screen.waitFor(question);
    await screen.keys(word, "Enter");
    return await screen.exitCode();
  };
  assert.equal(await reply(["fleet", "restart"], /again:\s+deploy/, "n"), 1);
  assert.equal(await box.ok(["fleet", "restart", "--dry-run"]), "deploy: would be started\n");
  assert.equal(box.read("deploys"), "x\n");
  assert.equal(await reply(["prune", "--max-size", "500"], "500 bytes", "n"), 1);
  assert.ok(names(box.record("")).includes("old"));
  assert.equal(await reply(["prune", "--max-size", "500"], "500 bytes", "y"), 0);
  assert.ok(!names(box.record("")).includes("old"));
});

Deno.test("a task from a caller's header or brief is written to task.txt", async () => {
  await using box = new Crew();
  for (const [id, file, content] of [["a", "header.json", '{"task":"fix it"}'], ["b", "brief.md", "fix it\n"]]) {
    box.write(box.record(id, file), content);
    await text(box, id, "true");
    assert.equal(box.read(box.record(id, "task.txt")), "fix it\n");
  }
});

Deno.test("a seat's agent is known however it is spelled, and an unknown one is warned of", async () => {
  await using box = new Crew();
  const command = ["echo", '{"type":"result","subtype":"error_max_turns","is_error":true}'];
  roster(box, ...["Claude", "claude-code", "clod"].map((agent) => ({ name: agent, agent, command })));
  assert.match((await box.run(["fleet", "up"])).stderr, /^[^\n]*"clod" is not a known kind[^\n]*\n$/);
  await box.run(["wait", "Claude", "claude-code", "clod"]);
  const runs = JSON.parse((await box.run(["list", "--json", "--agent", "CLAUDE"])).stdout);
  assert.deepEqual(runs.map(({ health }) => health), ["failed", "failed"]);
});
