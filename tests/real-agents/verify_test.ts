import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";

const AGENTS = {
  claude: {
    allow: "--allowedTools=Bash",
    shell: (command) => ({ blocks: [{ tool: "Bash", input: { command, description: "Write the answer" } }] }),
    say: (text) => ({ blocks: [{ text }] }),
  },
  codex: {
    allow: "--sandbox=workspace-write",
    shell: (cmd) => ({ tools: [{ name: "exec_command", args: { cmd } }] }),
    say: (text) => ({ text }),
  },
};
const CHECK = 'test "$(cat answer)" = 42 || { echo "the answer is $(cat answer)"; exit 1; }';

for (const [name, { allow, shell, say }] of Object.entries(AGENTS)) {
  if (Deno.env.get("AGENTS_UNDER_TEST")?.split(" ").includes(name) === false) continue;
  Deno.test(`${name}: fails its check, is given the failure, fixes it, and is merged`, async () => {
    const turns = [shell("echo 41 > answer"), say("All tests pass."), shell("echo 42 > answer"), say("Fixed.")];
    await using box = await agentSandbox(name, { turns });
    const options = ["--id", "r", "--agent", name, `--agent-arg=${allow}`, "--worktree", "--verify", CHECK];
    const run = await box.run(["run", ...options, "--retries", "1", "Write the answer."]);
    assert.equal(run.code, 0, run.stdout + run.stderr);
    const { attempts, verification, usage } = JSON.parse((await box.run(["state", "r"])).stdout);
    assert.deepEqual([attempts, verification.status, usage.output], [2, "passed", 200]);
    const history = /Write the answer.*All tests pass.*the answer is 41/;
    assert.ok(box.model.requests.some((request) => history.test(JSON.stringify(request))), "the model got no failure");
    assert.equal((await box.run(["read", "r"])).stdout.trim(), "Fixed.");

    const merge = await box.run(["merge", "--verified"]);
    assert.match(merge.stdout, /^r merged into main .* 1 file, .* passed on the result/, merge.stderr);
    const git = await box.run(["-c", "git status --porcelain; git show main:answer"], { program: "sh" });
    assert.equal(git.stdout, "42\n");
  });
}
