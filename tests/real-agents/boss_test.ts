import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { agentSandbox } from "./harness.ts";

const bash = (command: string) => ({ blocks: [{ tool: "Bash", input: { command } }] });

Deno.test("the documented line starts a Claude Code boss that loads the skill and runs a helper", async () => {
  await using box = await agentSandbox("claude", {
    turns: [
      { blocks: [{ tool: "Skill", input: { skill: "agent-stream" } }] },
      bash("agent-stream run --detach --id helper --format text -- true"),
      bash("agent-stream wait --mine --timeout 60s"),
      { blocks: [{ text: "The helper is done." }] },
    ],
  });
  box.script("agent-stream", `exec '${executable()}' "$@"`);
  const manual = Deno.readTextFileSync(new URL("../../docs/steering.md", import.meta.url));
  const [, lines] = /```sh\n(agent-stream skill --install\n.*?)```/s.exec(manual)!;
  const { code, stdout, stderr } = await box.run(["-ec", lines!], { program: "sh" });
  assert.equal(code, 0, stdout + stderr);

  const boss = JSON.parse((await box.run(["state", box.state("helper").parent])).stdout);
  assert.deepEqual([boss.outcome.kind, boss.counts.denials, boss.counts.tool_errors], ["success", 0, 0]);
  const toldToModel = JSON.stringify(box.model.requests);
  assert.match(toldToModel, /Run a crew with agent-stream/);
  assert.match(toldToModel, /helper done/);
});
