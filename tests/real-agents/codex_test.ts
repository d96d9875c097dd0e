import assert from "node:assert/strict";
import { join } from "node:path";
import { codex } from "../../src/agents/codex/agent.ts";
import { testDefaultCommand } from "./default-command.ts";
import { agentSandbox } from "./harness.ts";

testDefaultCommand("codex", {
  allow: ["--sandbox=workspace-write"],
  prepare(box) {
    // Turning the plan tool on is the default command's job.
    const config = join(box.home, ".codex/config.toml");
    box.write(config, box.read(config).replace("[tools.update_plan]\nenabled = true\n", ""));
  },
});

Deno.test("Codex's refusal to work outside a repository is one that we can advise on", async () => {
  await using box = await agentSandbox("codex", "codex/hello");
  const { stdout, stderr } = await box.run(["run", "--agent", "codex", "--id", "r", "--cwd", box.path("tmp"), "Hi"]);
  assert.equal(box.state("r").outcome.kind, "failed");
  assert.match(codex.advise!(stdout + stderr)!, /git init/);
});
