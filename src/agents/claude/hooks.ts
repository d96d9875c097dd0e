// What each of Claude Code's lifecycle hooks means.
import { followPlan, isPlanTool } from "./plan.ts";
import { describeRequest, requestDetail } from "./requests.ts";
import { asArray, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { toolArg } from "../narrator/short-text.ts";
import type { Turns } from "../interactive/turns.ts";
import { type Handlers, hookLine } from "../interactive/hook-line.ts";
import { findReset } from "../narrator/limit-text.ts";

export const HOOK_EVENTS: readonly string[] = [
  ...["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"],
  ...["PermissionRequest", "PermissionDenied", "Notification", "PreCompact", "PostCompact"],
  ...["SubagentStart", "SubagentStop", "Stop", "StopFailure", "SessionEnd"],
];

/** Our handlers for Claude Code's settings. The one for a permission waits for an answer, for up to a day. */
export function claudeHandlers(hook: readonly string[]): Handlers {
  return Object.fromEntries(HOOK_EVENTS.map((event) => {
    const waits = event === "PermissionRequest";
    return [event, { type: "command", command: hookLine(hook, { waits }), timeout: waits ? 86_400 : 5 }];
  }));
}

export interface ClaudeProcess {
  /** Lists its children, so that a tool that starts later can be told from them. */
  children(): number[];
  /** Whether it keeps a status file, which will show when it has really stopped. */
  hasStatus(): boolean;
}

/** Tells what one hook means. */
export function translateHook(hook: JsonObject, turns: Turns, agent: ClaudeProcess): void {
  const { talk, out } = turns;
  const owner = firstText(hook.agent_id);
  if (owner === null || talk.session === null) turns.identify(firstText(hook.session_id), firstText(hook.model));
  switch (hook.hook_event_name) {
    case "SessionStart":
      return onSessionStart(hook, turns, agent);
    case "UserPromptSubmit":
      return onPrompt(hook, turns);
    case "PreToolUse":
      talk.inTurn ||= owner === null;
      return onCall(hook, turns, owner);
    case "PermissionRequest":
      return onRequest(hook, turns, owner, agent.children());
    case "PostToolUse":
    case "PostToolUseFailure":
    case "PermissionDenied":
      return onCallEnd(hook, turns);
    case "PostToolBatch":
      // A call that is refused with a remark gets no hook of its own, and the turn goes on.
      for (const { tool_use_id, tool_response } of asArray(hook.tool_calls).map(asObject)) {
        const id = asString(tool_use_id);
        if (turns.closeCall(id, "deny")) out.toolFailed(id, tool_response);
      }
      return;
    case "Notification":
      return onNotification(hook, turns);
    case "Stop":
      turns.abandon(null);
      turns.mark("say");
      out.say(asString(hook.last_assistant_message) ?? "");
      out.result("success");
      turns.answer = out.answer;
      if (Array.isArray(hook.background_tasks)) talk.helpers = runningHelpers(hook.background_tasks);
      // Another Stop hook can still send it back to work.
      if (!agent.hasStatus()) return turns.endTurn();
      return void Object.assign(talk, { stopping: true, resting: false });
    case "StopFailure":
      if (owner !== null) return out.warning(`subagent: ${firstText(hook.last_assistant_message, hook.error) ?? ""}`);
      return turns.fail(
        firstText(hook.last_assistant_message, hook.error_details, hook.error),
        "api_error",
        hook.error === "rate_limit" ? { resetsMs: findReset(firstText(hook.last_assistant_message) ?? "") } : undefined,
      );
    case "SubagentStart":
      if (owner !== null && !talk.helpers.includes(owner)) talk.helpers = [...talk.helpers.slice(-255), owner];
      return;
    case "SubagentStop":
      talk.helpers = talk.helpers.filter((id) => id !== owner);
      if (owner !== null) turns.abandon(owner);
      return talk.inTurn || talk.stopping || talk.resting || talk.compacting ? undefined : turns.endTurn();
    case "PreCompact":
      Object.assign(talk, { compacting: true, resting: false });
      return out.waiting("compacting", "context");
    case "PostCompact":
      return endCompaction(turns);
    case "SessionEnd":
      return turns.leave();
  }
}

/** A shell or a monitor that is left running is no reason to wait. */
function runningHelpers(tasks: readonly unknown[]): string[] {
  return tasks.slice(0, 256).map(asObject)
    .filter(({ type, status }) =>
      type !== "shell" && type !== "monitor" && (status === "running" || status === "pending")
    )
    .map(({ id }) => asString(id) ?? "");
}

function onSessionStart({ source }: JsonObject, turns: Turns, agent: ClaudeProcess): void {
  if (source === "compact") return endCompaction(turns);
  // With a task on the command line, the first prompt's hook can overtake this one.
  if (source === "startup" && turns.talk.inTurn) return;
  turns.abandon();
  turns.talk.helpers = [];
  if (source === "clear") turns.out.note("the conversation was cleared");
  if (turns.talk.plan.splice(0).length > 0) turns.out.planRemoved();
  if (turns.talk.prompts > 0 || !agent.hasStatus()) return turns.endTurn();
  Object.assign(turns.talk, { stopping: true, resting: false });
}

function endCompaction(turns: Turns): void {
  if (!turns.talk.compacting) return;
  turns.talk.compacting = false;
  turns.out.note("context compacted");
  if (turns.talk.inTurn) turns.work();
  else turns.endTurn();
}

function onPrompt(hook: JsonObject, turns: Turns): void {
  const { talk } = turns;
  const prompt = asString(hook.prompt_id);
  if (talk.requests.some(({ owner }) => owner === null)) {
    // Text that is pasted at a dialog joins the same turn. Only a new turn shows that the dialog was dismissed.
    if (prompt === null || prompt === talk.prompt) {
      return turns.out.note(`queued prompt: ${asString(hook.prompt) ?? ""}`);
    }
    turns.interrupt();
  }
  Object.assign(talk, { prompt, earlierPrompt: prompt === talk.prompt ? null : talk.prompt });
  turns.prompted(asString(hook.prompt) ?? "");
}

function onCall(hook: JsonObject, turns: Turns, owner: string | null): void {
  if (isPlanTool(hook.tool_name)) return turns.talk.resting ? turns.work() : undefined;
  turns.startCall({ id: asString(hook.tool_use_id) ?? "", ...describeCall(hook), owner });
}

function onCallEnd(hook: JsonObject, turns: Turns): void {
  const { talk, out } = turns;
  const id = asString(hook.tool_use_id) ?? "";
  const succeeded = hook.hook_event_name === "PostToolUse";
  const wasOpen = turns.closeCall(id, hook.hook_event_name === "PermissionDenied" ? "deny" : "allow");
  const result = asObject(hook.tool_response);
  if (succeeded && isPlanTool(hook.tool_name) && result.success !== false) {
    const call = {
      name: hook.tool_name,
      input: asObject(hook.tool_input),
      fromSubagent: Boolean(hook.agent_id),
      result,
    };
    talk.plan = followPlan(talk.plan, call, out);
  }
  if (!wasOpen) return;
  if (succeeded) out.toolSucceeded(id);
  else if (hook.is_interrupt === true) out.toolInterrupted(id);
  else out.toolFailed(id, firstText(hook.error, hook.reason));
}

function onRequest(hook: JsonObject, turns: Turns, owner: string | null, bystanders: number[]): void {
  const { calls, requests } = turns.talk;
  const { name, arg } = describeCall(hook);
  // The request does not name its call.
  const unasked = calls.filter((call) => call.name === name && !requests.some((each) => each.call === call.id));
  const call = (unasked.find((each) => each.arg === arg && each.owner === owner) ?? unasked.at(-1))?.id ?? null;
  const request = { tool_name: hook.tool_name, input: hook.tool_input };
  const { reason, text } = describeRequest(request, asString(hook.cwd));
  const command = asString(asObject(hook.tool_input).command)?.slice(0, 1000) ?? null;
  turns.talk.inTurn ||= owner === null;
  turns.ask({ call, owner, kind: reason, command, bystanders }, text, requestDetail(request));
}

/** Notifications come seconds late, so they count only where nothing better has been heard. */
function onNotification(hook: JsonObject, turns: Turns): void {
  const { talk } = turns;
  if (talk.requests.length > 0) return;
  const type = hook.notification_type;
  if (type === "idle_prompt" && talk.inTurn) return turns.interrupt();
  const message = asString(hook.message) ?? "";
  const unasked = talk.calls.filter(({ wasAsked }) => !wasAsked);
  // The usual words may be about a request that has just been answered.
  const isNews = talk.asked === 0 || unasked.length > 0 || !/^Claude needs your permission/.test(message);
  if (type !== "elicitation_dialog" && !(type === "permission_prompt" && isNews)) return;
  const among = (unasked.length > 0 ? unasked : talk.calls).map(({ id }) => id);
  const kind = type === "permission_prompt" ? "permission" : "input";
  turns.ask({ kind, among }, message);
}

function describeCall({ tool_name, tool_input, cwd }: JsonObject): { name: string; arg: string } {
  return { name: (asString(tool_name) ?? "tool").slice(0, 200), arg: toolArg(tool_input, asString(cwd)) };
}
