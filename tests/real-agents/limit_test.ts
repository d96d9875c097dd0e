import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { agentSandbox } from "./harness.ts";

const COMMAND = "echo once >> log";
const AGENTS = {
  // As for a subscription, which alone is told when its limit resets.
  claude: {
    allow: "--allowedTools=Bash",
    env: { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" },
    turns: (resets) => [
      { blocks: [{ tool: "Bash", input: { command: COMMAND, description: "Write the log" } }] },
      {
        error: {
          status: 429,
          type: "rate_limit_error",
          message: "This request would exceed your account's rate limit.",
          headers: {
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-reset": String(resets),
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "x-should-retry": "false",
          },
        },
      },
      { blocks: [{ text: "Finished." }] },
    ],
    told: (resets) => resets,
  },
  codex: {
    allow: "--sandbox=workspace-write",
    env: {},
    turns: (resets) => [
      { tools: [{ name: "exec_command", args: { cmd: COMMAND } }] },
      {
        error: {
          status: 429,
          message: "The usage limit has been reached",
          fields: { type: "usage_limit_reached", plan_type: "plus", resets_at: resets },
        },
      },
      { text: "Finished." },
    ],
    // It names only the minute.
    told: (resets) => resets - resets % 60 + 60,
  },
};

for (const [name, { allow, env, turns, told }] of Object.entries(AGENTS)) {
  if (Deno.env.get("AGENTS_UNDER_TEST")?.split(" ").includes(name) === false) continue;
  Deno.test(`${name}: hits a usage limit, waits for the reset, and finishes in the same conversation`, async () => {
    const resets = Math.floor(Date.now() / 1000) + 20;
    await using box = await agentSandbox(name, { turns: turns(resets) });
    Object.assign(box.env, env, { TZ: "Asia/Kolkata" });
    const options = ["--id", "r", "--agent", name, `--agent-arg=${allow}`, "--wait-for-limit", "5m"];
    box.spawn(["run", ...options, "Write the log."]);
    await box.recorded("r");
    const limited = await box.run(["wait", "r", "--until", "limited"]);
    assert.equal(limited.code, 0, box.read(box.record("r", "display.txt")));
    const { limit, session } = box.state("r");
    assert.equal(Date.parse(limit.resets_at) / 1000, told(resets));

    await eventually(() => box.state("r").status === "ended", { timeoutMs: 150_000 });
    const state = box.state("r");
    assert.deepEqual([state.outcome.kind, state.session, state.attempts, state.limit], ["success", session, 2, null]);
    assert.ok(Date.parse(state.ended_at) >= resets * 1000);
    const history = /Write the log.*echo once.*usage limit interrupted you/;
    assert.ok(box.model.requests.some((request) => history.test(JSON.stringify(request))), "the history was lost");
    assert.equal(box.read("calc/log"), "once\n");
    assert.equal((await box.run(["read", "r"])).stdout.trim(), "Finished.");
  });
}
