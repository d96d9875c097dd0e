// Every kind of event and ending that Claude Code publishes, and what it means here. A real-agent test holds these
// tables to the types of its SDK.

/**
 * `read` has a case in the translator. `work` shows nothing, but is progress. `ignored` is neither: it comes from a
 * timer, or is bookkeeping.
 */
type Treatment = "read" | "work" | "ignored";

function table<Meaning extends string>(groups: Record<Meaning, string[]>): ReadonlyMap<unknown, Meaning> {
  return new Map((Object.keys(groups) as Meaning[]).flatMap((key) => groups[key].map((name) => [name, key] as const)));
}

export const EVENT_TYPES = table<Treatment>({
  read: [
    ...["assistant", "user", "system", "result", "stream_event", "auth_status", "conversation_reset"],
    ...["control_request", "control_cancel_request", "rate_limit_event"],
  ],
  work: ["tool_use_summary"],
  ignored: [
    // `tool_progress` has only the time that a call has taken, which grows for a hung one too.
    ...["keep_alive", "keepalive", "tool_progress"],
    ...["control_response", "active_goal", "autocompact_state", "prompt_suggestion"],
  ],
});

export const SYSTEM_SUBTYPES = table<Treatment>({
  read: [
    ...["init", "api_retry", "status", "compact_boundary", "can_use_tool", "task_summary", "post_turn_summary"],
    ...["task_started", "task_updated", "task_progress", "task_notification", "background_tasks_changed"],
    ...["informational", "notification", "model_fallback", "model_refusal_fallback", "model_refusal_no_fallback"],
    ...["hook_progress", "hook_response", "plugin_install", "local_command_output", "files_persisted"],
    ...["mirror_error", "session_writes_lost", "worker_shutting_down"],
  ],
  // A denial shows as its tool's error.
  work: ["thinking_tokens", "hook_started", "memory_recall", "elicitation_complete", "permission_denied"],
  ignored: ["session_state_changed", "commands_changed", "control_request_progress"],
});

type Ending = "success" | "cancelled" | "failed";

export const RESULT_SUBTYPES = table<Ending>({
  success: ["success"],
  cancelled: [],
  failed: ["error_during_execution", "error_max_turns", "error_max_budget_usd", "error_max_structured_output_retries"],
});

/** A result's `terminal_reason`. Many of the failures come with the subtype `success` and exit status 0. */
export const TERMINAL_REASONS = table<Ending>({
  success: ["completed"],
  cancelled: ["aborted_streaming", "aborted_tools"],
  failed: [
    ...["hook_stopped", "stop_hook_prevented", "tool_deferred", "tool_deferred_unavailable"],
    ...["background_requested", "conversation_ended"],
    ...["max_turns", "budget_exhausted", "blocking_limit", "five_hour_line_reached", "rapid_refill_breaker"],
    ...["api_error", "model_error", "image_error", "prompt_too_long", "turn_setup_failed"],
    ...["malformed_tool_use_exhausted", "structured_output_retry_exhausted"],
  ],
});
