import assert from "node:assert/strict";
import { join } from "node:path";
import { agentSandbox } from "./harness.ts";
import { PINNED } from "./pinned.ts";
import { unclassified } from "./published-events.ts";

/** The adapter passes over these families whole, so a new member must be looked at here. */
const REVIEWED = `
  agent.interrupted auto_mode_switch.completed auto_mode_switch.requested capabilities.changed command.completed
  command.execute command.queued commands.changed elicitation.completed elicitation.requested exit_plan_mode.completed
  exit_plan_mode.requested external_tool.completed external_tool.requested hook.end hook.progress hook.start
  human_response.recorded mcp.headers_refresh_completed mcp.headers_refresh_required mcp.oauth_completed
  mcp.oauth_recovery_completed mcp.oauth_required mcp.prompts.list_changed mcp.resources.list_changed
  mcp.tools.list_changed mcp_app.tool_call_complete model.call_failure model.call_final_result model.call_finished
  model.call_start pending_messages.modified permission.assentDetected permission.carriedForward permission.completed
  permission.contextualAuthorization permission.messageAuthorization permission.messageAuthorizationDegraded
  permission.messageAuthorizationRead permission.requested prompt_cache_break sampling.completed sampling.requested
  sandbox.decision session.canvas.closed session.canvas.opened session.canvas.recorded session.canvas.registry_changed
  session.canvas.removed session.canvas.unavailable session.extensions.attachments_pushed
  session_limits_exhausted.completed session_limits_exhausted.requested skill.context_delivered
  skill.context_delivered_ref skill.invoked skill.invoked_ref subagent.completed subagent.configured
  subagent.deselected subagent.failed subagent.selected subagent.started system.message system.notification
  tool_search.activated ui.ephemeral_query user.message user_input.completed user_input.requested workflow.run_settled
  workflow.run_started workflow.run_updated
`.trim().split(/\s+/);

/** The schema is inside the executable, which unpacks it into the cache when it starts. */
async function readDefinitions() {
  await using box = await agentSandbox("copilot", "copilot/hello");
  await box.run(["-p", "Hi"], { program: "copilot" });
  const version = PINNED.copilot.package.split("@").at(-1)!;
  const platform = `linux-${Deno.build.arch === "x86_64" ? "x64" : "arm64"}`;
  const folder = join(box.env.XDG_CACHE_HOME!, "copilot/pkg", platform, version);
  return JSON.parse(Deno.readTextFileSync(join(folder, "schemas/session-events.schema.json"))).definitions;
}

Deno.test("catalogue: every event and ending in Copilot's schema is classified", async () => {
  const definitions = await readDefinitions();
  const kinds: string[] = definitions.SessionEvent.anyOf
    .map(({ $ref }: { $ref: string }) => definitions[$ref.split("/").at(-1)!].properties.type.const);
  assert.deepEqual(unclassified("copilot-json", kinds, (type) => [{ type, data: {} }]), []);
  const listedOneByOne = /^(abort|(session|assistant|tool)\.\w+)$/;
  assert.deepEqual(kinds.filter((kind) => !listedOneByOne.test(kind) && !REVIEWED.includes(kind)), []);

  for (
    const [name, type, key] of [
      ["AbortReason", "abort", "reason"],
      ["TaskCompletionOutcome", "session.task_complete", "outcome"],
      ["CompletionReceiptStopReason", "session.completion_receipt", "stopReason"],
    ] as const
  ) {
    const ending = (word: string) => [{ type, data: { [key]: word } }, { type: "result", sessionId: "s", exitCode: 0 }];
    assert.deepEqual(unclassified("copilot-json", definitions[name].enum, ending), [], name);
  }
});
