import assert from "node:assert/strict";
import { testDefaultCommand } from "./default-command.ts";
import { agentSandbox } from "./harness.ts";

const ALLOW = ["--skip-trust", "--approval-mode=yolo"];
const RUN = ["run", "--agent", "gemini", "--id", "r"];

testDefaultCommand("gemini", { allow: ALLOW });

Deno.test("the default command does not trust a folder for the user", async () => {
  await using box = await agentSandbox("gemini", "gemini/hello");
  await box.run([...RUN, "Hi"]);
  assert.deepEqual([box.state("r").outcome.kind, box.state("r").outcome.exit], ["failed", 55]);
  assert.deepEqual(box.model.requests, []);
});

Deno.test("a command that fails without a word has failed", async () => {
  const tools = [{ name: "run_shell_command", args: { command: "exit 3" } }];
  await using box = await agentSandbox("gemini", { turns: [{ tools }, { text: "It failed." }] });
  await box.run([...RUN, ...ALLOW.flatMap((flag) => ["--agent-arg", flag]), "Try it."]);
  assert.equal(box.state("r").last_error, "run_shell_command: Command exited with code: 3");
});
