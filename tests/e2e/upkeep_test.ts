import assert from "node:assert/strict";
import { executable, projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Terminal } from "../support/tmux.ts";
import { assertOneLineError } from "./workers.ts";

const STREAMS = `${projectRoot}/fixtures/streams`;
const left = (box) => [...Deno.readDirSync(box.record(""))].map(({ name }) => name).sort();
const text = (box, id, script, ...options) =>
  box.run(["run", "--id", id, "--format", "text", ...options, "--", "sh", "-c", script]);

Deno.test("prune removes by age, count and size, and only records that are over", async () => {
  await using box = sandbox();
  for (const id of ["a", "b", "c", "d"]) await text(box, id, id === "c" ? "seq 20000" : "true");
  const old = JSON.parse(box.read(box.record("a", "state.json")));
  box.write(box.record("a", "state.json"), JSON.stringify({ ...old, ended_at: "2020-01-01T00:00:00Z" }));
  box.spawn(["run", "--id", "open", "--format", "text", "--", "sleep", "600"]);
  await eventually(() => box.read(box.record("open", "state.json")));
  box.write(box.record("notes", "todo.txt"), "mine");
  box.write(box.record("foreign", "state.json"), '{"mine": true}');
  box.write("outside/state.json", JSON.stringify(old));
  Deno.symlinkSync(box.path("outside"), box.record("link"));
  const others = ["foreign", "link", "notes", "open"];

  assertOneLineError(await box.run(["prune"]), 2, /needs a rule/);
  assert.match((await box.run(["prune", "--keep", "0", "--dry-run"])).stdout, /would remove 4 runs/);
  await box.run(["prune", "--older-than", "30d"]);
  assert.deepEqual(left(box), ["b", "c", "d", ...others]);
  await box.run(["prune", "--keep", "2"]);
  assert.deepEqual(left(box), ["c", "d", ...others]);
  await box.run(["prune", "--max-size", "100K"]);
  assert.deepEqual(left(box), ["d", ...others]);
  await box.run(["prune", "--keep", "0", "--max-size", "0"]);
  assert.deepEqual(left(box), others);
  assert.ok(box.read("outside/state.json"));
});

Deno.test("prune keeps a worktree until its work is merged", async () => {
  await using box = sandbox();
  box.write("home/.gitconfig", "[user]\nname = Ada\nemail = ada@example.invalid\n");
  box.write("repo/a", "a");
  const git = (script) => box.run(["-c", script], { program: "sh", cwd: "repo" });
  await git("git init -q -b main && git add . && git commit -qm a");
  const scripts = { clean: "true", dirty: "echo x > new", committed: "echo b > a && git commit -qam b" };
  for (const [id, script] of Object.entries(scripts)) await text(box, id, script, "--worktree", "--cwd", "repo");

  const { stdout } = await box.run(["prune", "--keep", "0"]);
  assert.match(stdout, /kept dirty: .* not committed\nkept committed: .* not merged/);
  assert.deepEqual(left(box), ["committed", "dirty"]);
  await git("git merge -q agent-stream/committed");
  await box.run(["prune", "--keep", "0"]);
  assert.deepEqual(left(box), ["dirty"]);
  assert.deepEqual((await git("git branch --format='%(refname:short)'")).stdout, "agent-stream/dirty\nmain\n");
  assert.equal(box.read(box.streamHome, "worktrees/dirty/new"), "x\n");
});

Deno.test("usage counts a conversation that was resumed by hand once, and keeps unknown apart from zero", async () => {
  await using box = sandbox();
  for (const name of ["claude/plan", "claude/resume", "codex/plan", "codex/resume", "copilot/plan"]) {
    await box.run(["run", "--agent", name.split("/")[0], "--", "cat", `${STREAMS}/${name}.jsonl`]);
  }
  const rows = JSON.parse((await box.run(["usage", "--by", "agent", "--json"])).stdout);
  // The scripted models report the same figures for every request: 11 of them for Claude, 9 for Codex.
  assert.deepEqual(rows.map(({ agent, runs, input, cost_usd }) => [agent, runs, input, cost_usd]), [
    ["claude", 2, 11 * 1600, 0.06996],
    ["codex", 2, 9 * 1000, null],
    ["copilot", 1, null, null],
  ]);
  assert.match(
    (await box.run(["usage"])).stdout,
    /^DAY +RUNS.*\n\d{4}-\d\d-\d\d .*\n(.*\n)?total +5 .*\$0\.07\n1 run reported no tokens/,
  );
});

Deno.test("completion offers commands, options, choices and run names, and nothing unsafe", async () => {
  await using box = sandbox();
  await text(box, "r1", "true", "--name", "review");
  box.write(box.record("r$(touch x)", "display.txt"), "");
  const offered = async (...words) => (await box.run(["complete", "--", ...words])).stdout.split("\n").filter(Boolean);
  assert.deepEqual(await offered("fol"), ["follow"]);
  assert.deepEqual(await offered("run", "--agent", "co"), ["codex", "copilot"]);
  assert.deepEqual(await offered("wait", "--any", "review", "r"), ["review", "r1"]);
  assert.deepEqual(await offered("answer", "review", ""), ["allow", "deny"]);
  assert.deepEqual(await offered("prune", "--k"), ["--keep"]);
  assert.deepEqual(await offered("run", "--", "l"), []);
});

const LOADING = {
  bash: ["bash --norc", 'eval "$(agent-stream completions bash)"'],
  zsh: ["zsh -f", 'autoload -U compinit; compinit -u -D; eval "$(agent-stream completions zsh)"'],
  fish: ["fish --no-config", "agent-stream completions fish | source"],
};
for (const [shell, [start, load]] of Object.entries(LOADING)) {
  const missing = !new Deno.Command("sh", { args: ["-c", `command -v ${shell}`] }).outputSync().success;
  Deno.test({ name: `Tab completes a run's name in ${shell}`, ignore: missing && !Deno.env.get("CI") }, async () => {
    await using box = sandbox();
    await text(box, "r1", "true", "--name", "review");
    box.script("agent-stream", `exec "${executable()}" "$@"`);
    await using term = await Terminal.start(box, start.split(" "));
    await term.keys(`${load}; echo ready$((1))`.replace("$((1))", shell === "fish" ? "(echo 1)" : "$((1))"), "Enter");
    await term.waitFor("ready1");
    await term.keys("agent-stream foll", "Tab");
    await term.waitFor("agent-stream follow");
    await term.keys("rev", "Tab");
    await term.waitFor("agent-stream follow review");
  });
}
