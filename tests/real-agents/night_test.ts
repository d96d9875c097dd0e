/** A night of six real agents in one home, and the commands of the morning after. KEEP_OUTPUT=FOLDER saves what they print. */
import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { PINNED } from "./pinned.ts";

const ALLOW = {
  claude: ["--permission-mode=acceptEdits", "--allowedTools=Bash"],
  codex: ["--sandbox=workspace-write"],
  gemini: ["--skip-trust", "--approval-mode=yolo"],
  copilot: ["--allow-all-tools"],
  opencode: [],
  pi: [],
};
const AGENTS = Object.keys(ALLOW);
const SECRET = `plain words ${crypto.randomUUID().slice(0, 13)}`;
const ignore = !AGENTS.every((name) => Deno.env.get("AGENTS_UNDER_TEST")?.split(" ").includes(name) ?? true);
const bash = (command) => ({ blocks: [{ tool: "Bash", input: { command, description: "Run it" } }] });

Deno.test("report, search, export, list and usage tell a real night's story", { ignore }, async () => {
  await using stack = new AsyncDisposableStack();
  let home;
  async function night(agent, scenario, name, ...options) {
    const box = stack.use(await agentSandbox(agent, scenario));
    Object.assign(box.env, { AGENT_STREAM_HOME: home ??= box.streamHome, DEPLOY_TOKEN: SECRET });
    const allow = options.includes("ask") ? [] : ALLOW[agent].map((flag) => `--agent-arg=${flag}`);
    await box.run(["run", "--name", name, "--agent", agent, ...allow, ...options]);
    return box;
  }
  for (const [at, agent] of AGENTS.entries()) {
    const check = at % 2 ? [] : ["--verify", "grep -q 'def sub' calc.py"];
    await night(
      agent,
      `${agent}/plan`,
      `sub-${agent}`,
      ...agent === "codex" ? ["--worktree"] : check,
      "Add sub to calc.py.",
    );
    const fatal = PINNED[agent].api === "anthropic" ? "common/error-400" : `${agent}/fatal-midrun`;
    await night(agent, fatal, `describe-${agent}`, "Describe calc.py.");
  }
  const leak = { turns: [bash("echo $DEPLOY_TOKEN | tee token.txt"), { blocks: [{ text: `It is ${SECRET}.` }] }] };
  await night("claude", leak, "leak", "--worktree", "--verify", "test -s token.txt", "Save the token.");
  const box = await night(
    "claude",
    { turns: [bash("rm -r build")] },
    "tidy",
    "--detach",
    "--permission",
    "ask",
    "Tidy.",
  );
  stack.defer(() => box.run(["stop", "tidy"]));
  assert.equal((await box.run(["wait", "tidy"])).code, 3);

  async function morning(...args) {
    const { code, stdout, stderr } = await box.run(args, { env: { DEPLOY_TOKEN: undefined, COLUMNS: "100" } });
    const keep = Deno.env.get("KEEP_OUTPUT");
    if (keep) Deno.writeTextFileSync(`${keep}/${args.join("_").replaceAll("/", "_")}`, stdout + stderr);
    assert.equal(code, 0, `${args}: ${stderr}`);
    return stdout;
  }
  const names = (runs) => runs.map(({ name }) => name).sort();
  const each = (prefix) => AGENTS.map((agent) => `${prefix}-${agent}`).sort();
  const sections = Object.groupBy(JSON.parse(await morning("report", "--json")).runs, ({ section }) => section);
  assert.deepEqual(names(sections.needs_you), ["tidy"]);
  assert.deepEqual(names(sections.ready_to_merge), ["leak", "sub-codex"]);
  assert.deepEqual(names(sections.failed), each("describe"));
  assert.match(await morning("report"), /rm -r build/);
  assert.match(await morning("report", "describe-pi", "--markdown"), /credit balance is too low/);

  assert.deepEqual(names(JSON.parse(await morning("search", "--touched", "calc.py", "--json")).runs), each("sub"));
  assert.deepEqual(names(JSON.parse(await morning("search", "added `SUB`", "--json")).runs), each("sub"));
  assert.match(await morning("search", "--regex", "credit|rejected"), /describe-gemini/);
  for (const name of each("sub")) {
    const { entries } = JSON.parse(await morning("export", name, "--format", "json"));
    assert.ok(entries.some(({ kind, output }) => kind === "tool" && output), `${name} has no tool's output`);
  }
  assert.ok((await morning("export", "leak", "--no-redact")).includes(SECRET));
  for (const args of [["export", "leak"], ["export", "leak", "--format", "html"], ["report", "leak", "--markdown"]]) {
    assert.ok(!(await morning(...args)).includes(SECRET.slice(-13)), `${args}`);
  }
  await morning("export", "sub-claude", "--format", "html");
  assert.match(await morning("list"), /sub-pi +calc +calc.py /);
  assert.match(await morning("list", "--prometheus"), /runs_needing_person\{health="blocked".*\} 1/);
  assert.match(await morning("usage", "--by", "model"), /claude-/);
});
