/** A sandbox in which one pinned agent is on PATH, talks to the mock model, and has a git project to work on. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { type MockModel, serveModel } from "../support/mock-model/serve.ts";
import { type AgentName, binFolder, PINNED, type PinnedAgent } from "./pinned.ts";

export class AgentSandbox extends Sandbox {
  /** The git project, and the default working directory. */
  readonly project = this.path("calc");
  override cwd = this.project;
  model!: MockModel;

  /** The parsed state.json of the run with this id. */
  state(id: string) {
    return JSON.parse(this.read(this.record(id, "state.json")));
  }

  /** Waits until other commands can find the run with this id. */
  async recorded(id: string): Promise<void> {
    await eventually(() => this.state(id));
  }

  /** The project's uncommitted changes, as `git status --porcelain` lists them. */
  async changes(): Promise<string> {
    return (await this.run(["status", "--porcelain"], { program: "git" })).stdout;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    await this.model[Symbol.asyncDispose]();
  }
}

/** `await using box = await agentSandbox("claude", "claude/plan")`; see `serveModel` for the scenario. */
export async function agentSandbox(name: AgentName, scenario: string | object): Promise<AgentSandbox> {
  const agent: PinnedAgent = PINNED[name];
  const isolated = Deno.networkInterfaces().every((each) => each.name === "lo");
  assert.ok(isolated, "real agents run only without a network: use `deno task test:agents`");
  // Otherwise PATH could lead to the machine's own copy.
  assert.ok(existsSync(join(binFolder(name), agent.program)), `install it with \`deno task test:agents ${name}\``);

  const box = new AgentSandbox();
  box.model = serveModel(agent.api, scenario, box.project);
  const { env, files = {} } = agent.setup(box.model.url);
  Object.assign(box.env, env, {
    PATH: [box.path("bin"), binFolder(name), binFolder("node"), "/usr/bin", "/bin"].join(":"),
    TMPDIR: box.path("tmp"),
  });
  Deno.mkdirSync(box.path("tmp"));
  for (const [path, content] of Object.entries(files)) box.write(join(box.home, path), content);

  box.write(join(box.home, ".gitconfig"), "[user]\nname = Ada\nemail = ada@example.invalid\n");
  box.write("calc/README.md", "# calc\n\nA tiny calculator.\n");
  box.write("calc/calc.py", "def add(a, b):\n    return a + b\n");
  const git = await box.run(["-c", "git init -q -b main && git add . && git commit -qm Start"], { program: "sh" });
  assert.equal(git.code, 0, git.stderr);
  return box;
}
