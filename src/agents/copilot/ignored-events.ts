// The event types in Copilot 1.0.102's published schema that tell a watcher nothing new.

const FAMILIES = words(`
  agent auto_mode_switch capabilities command commands elicitation exit_plan_mode external_tool hook human_response
  mcp mcp_app model pending_messages permission prompt_cache_break sampling sandbox session_limits_exhausted skill
  subagent system tool_search ui user user_input workflow
`);

/** In the families that carry the work, a type that is not listed deserves a note. */
const MEMBERS = new Map(Object.entries({
  session: words(`
    auto_mode_resolved auto_tier_recommendation auto_tier_switch_failed autopilot_objective_changed
    background_tasks_changed binary_asset canvas context_changed context_cleared
    custom_agents_updated custom_notification extensions extensions_loaded fusion_change_checkpoint
    fusion_commit_started fusion_completed fusion_handoff fusion_resolved fusion_route_failed fusion_route_started
    handoff idle indexed_search info managed_plugin_progress managed_settings_enforced managed_settings_resolved
    mcp_server_needs_reconnect mcp_server_removed mcp_server_tools_loaded
    memory_changed mode_changed mode_notice_delivered model_change model_deselected permission_recovery
    permissions_changed plan_changed quota_observation remote_steerable_changed request_body_compression_disabled
    resume schedule_cancelled schedule_created schedule_rearmed session_limits_changed shutdown skills_loaded
    snapshot_rewind title_changed todos_changed truncation usage_checkpoint usage_record workspace_file_changed
  `),
  assistant: words(`
    fusion_phase_activity fusion_phase_completed fusion_phase_failed fusion_phase_started idle message_start
    server_tool_progress streaming_delta tool_call_delta turn_end
  `),
  tool: words(`execution_partial_result execution_progress shell_output user_requested`),
}));

export function isIgnoredEvent(type: string): boolean {
  const [family = "", member = ""] = type.split(".", 2);
  return MEMBERS.get(family)?.has(member) ?? FAMILIES.has(family);
}

function words(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
