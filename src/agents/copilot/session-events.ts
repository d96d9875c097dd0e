// What the entries of Copilot's session file mean for an interactive conversation.
import { asArray, asId, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Turns } from "../interactive/turns.ts";
import { toolArg } from "../narrator/short-text.ts";
import { copilot } from "./agent.ts";
import { CopilotEnding, noSigns } from "./ending.ts";
import { type Memory, recall } from "./memory.ts";
import { askPermission, describeQuestion } from "./requests.ts";
import { isAboutPlan, TodoTable } from "./todo-table.ts";

/** No entry says that Copilot is idle, so a turn is over once the file has been still for this long. */
const SETTLE_MS = { "stepping": Infinity, "between steps": 10_000, "answered": 2000, "stopped": 600 };
/** A question that Copilot finds malformed fails at once, and is never shown. */
const QUESTION_MS = 500;

export function translateEntry(entry: JsonObject, turns: Turns): void {
  const type = asString(entry.type) ?? "";
  const data = asObject(entry.data);
  const owner = firstText(entry.agentId);
  const memory = recall(turns.talk);
  switch (type) {
    case "session.usage_record": {
      const usage = asObject(data.usage);
      if (owner === null && ["user", "agent"].includes(asString(usage.initiator) ?? "")) {
        new CopilotEnding(turns.out, memory.signs).onReplyEnd(usage.finishReason);
      }
      return turns.out.usage.add({
        input: usage.inputTokens,
        output: usage.outputTokens,
        cached: usage.cacheReadTokens,
      });
    }
    case "assistant.message":
      memory.answering = toggled(memory.answering, owner ?? "", asArray(data.toolRequests).length === 0);
      if (owner === null) memory.answer = asString(data.content);
      if (firstText(data.content)) turns.mark("say");
      return narrate(entry, turns);
    case "tool.execution_start":
      return startCall(data, owner, turns);
    case "tool.execution_complete":
      return endCall(entry, turns);
    case "permission.requested":
      return data.resolvedByHook === true ? undefined : askPermission(data, owner, turns);
    case "permission.completed": {
      const kind = asString(asObject(data.result).kind) ?? "";
      const how = kind.startsWith("approved") ? "allow" : kind.startsWith("denied") ? "deny" : "withdrawn";
      return turns.release(({ key }) => key === data.requestId, how);
    }
    case "hook.start":
      return onHook(data, owner, turns);
    case "hook.end":
      memory.hooks = toggled(memory.hooks, asId(data.hookInvocationId) ?? "", false);
      return;
    default:
      return owner === null ? onMainEntry(type, entry, turns) : onSubagentEntry(type, entry, owner, turns);
  }
}

/** Draws the conclusions that need the file to have been still, as it has been for `stillMs`. */
export function settle(turns: Turns, stillMs: number): void {
  const { talk, out } = turns;
  const memory = recall(talk);
  if (stillMs >= QUESTION_MS) askQuestions(turns);
  const isBusy = talk.compacting || memory.hooks.length + talk.helpers.length + talk.requests.length > 0;
  if (!talk.inTurn || isBusy || memory.phase === "stepping" || stillMs < SETTLE_MS[memory.phase]) return;
  turns.abandon();
  if (memory.phase === "between steps") out.unconfirmed("its turn stopped after a tool call, with no answer");
  else new CopilotEnding(out, memory.signs).onResult(0, 0);
  turns.answer = out.verdict === "success" ? firstText(memory.answer) : null;
  turns.endTurn({ markIdle: out.verdict !== "error" });
  Object.assign(memory, { answer: null, questions: {}, queries: {} });
}

/** The person has taken back the latest prompt, and with it any turn under way. */
export function rewind(turns: Turns): void {
  turns.out.note("the conversation was rewound");
  if (!turns.talk.inTurn) return;
  Object.assign(recall(turns.talk), { phase: "stopped", hooks: [], answer: null, signs: noSigns() });
  turns.talk.helpers = [];
  turns.interrupt();
}

function onMainEntry(type: string, entry: JsonObject, turns: Turns): void {
  const data = asObject(entry.data);
  const { talk } = turns;
  const memory = recall(talk);
  const ending = new CopilotEnding(turns.out, memory.signs);
  switch (type) {
    case "session.start":
    case "session.resume":
    case "session.model_change":
      talk.model = firstText(data.newModel, data.selectedModel) ?? talk.model;
      // These are written before any start-up dialog, when nothing may look calm yet.
      return talk.session === null ? undefined : turns.identify(null);
    case "user.message":
      memory.signs.unfinished = null;
      memory.phase = "stepping";
      ending.take(type, data);
      if (talk.session === null) turns.identify(memory.expected?.session ?? null);
      return data.isAutopilotContinuation === true ? goToWork(turns) : turns.prompted(asString(data.content));
    case "assistant.turn_start":
      ending.onStep();
      Object.assign(memory, { phase: "stepping", hooks: [], answering: toggled(memory.answering, "", false) });
      talk.compacting = false;
      return goToWork(turns);
    case "assistant.turn_end":
      if (memory.phase === "stepping") memory.phase = memory.answering.includes("") ? "answered" : "between steps";
      return;
    case "session.task_complete":
      memory.answer = firstText(data.summary) ?? memory.answer;
      memory.answering = toggled(memory.answering, "", true);
      return void ending.take(type, data);
    case "abort":
    case "session.error":
      if (!talk.inTurn) return type === "abort" ? undefined : turns.out.warning(asString(data.message) ?? "error");
      if (type === "abort") turns.abandon(null);
      Object.assign(memory, { phase: "stopped", hooks: [] });
      talk.compacting = false;
      return void ending.take(type, data);
    case "session.completion_receipt":
      return void ending.take(type, data);
    case "session.compaction_start":
    case "session.compaction_complete":
      talk.compacting = talk.inTurn && type === "session.compaction_start";
      return talk.inTurn || type === "session.compaction_complete" ? narrate(entry, turns) : undefined;
    default:
      return narrate(entry, turns);
  }
}

function onSubagentEntry(type: string, entry: JsonObject, owner: string, turns: Turns): void {
  const { talk } = turns;
  const memory = recall(talk);
  const hasAnswered = type === "assistant.turn_end" && memory.answering.includes(owner);
  if (type === "subagent.started" || type === "assistant.turn_start") {
    talk.helpers = toggled(talk.helpers, owner, true);
    goToWork(turns);
  } else if (hasAnswered || ["subagent.completed", "subagent.failed", "session.error", "abort"].includes(type)) {
    talk.helpers = toggled(talk.helpers, owner, false);
    memory.answering = toggled(memory.answering, owner, false);
    turns.abandon(owner);
    // The main agent is about to be woken with the news.
    if (memory.phase === "stopped" && memory.signs.fault === null) memory.phase = "answered";
  }
  narrate(entry, turns);
}

/** Copilot also goes to work unprompted, as when a background command ends. */
function goToWork(turns: Turns): void {
  turns.talk.inTurn = true;
  turns.work();
}

function onHook(data: JsonObject, owner: string | null, turns: Turns): void {
  const { talk } = turns;
  const memory = recall(talk);
  const input = asObject(data.input);
  if (data.hookType === "agentStop" && owner === null) {
    memory.phase = "stopped";
    memory.hooks = toggled(memory.hooks, asId(data.hookInvocationId) ?? "", true);
  } else if (input.notification_type === "elicitation_dialog") {
    askQuestions(turns);
    if (talk.calls.length === 0 || talk.requests.some(({ kind }) => kind === "input")) return;
    // The form of an MCP server, of which the file says no more.
    const among = talk.calls.map(({ id }) => id);
    turns.ask({ kind: "input", among, owner, terminalOnly: true }, firstText(input.message) ?? "a question");
  }
}

function askQuestions(turns: Turns): void {
  const memory = recall(turns.talk);
  for (const { id, owner } of turns.talk.calls) {
    const question = memory.questions[id];
    if (typeof question !== "string") continue;
    turns.ask({ kind: "input", call: id, owner, terminalOnly: true }, question.split("\n", 1)[0]!, question);
  }
  memory.questions = {};
}

function startCall(data: JsonObject, owner: string | null, turns: Turns): void {
  const memory = recall(turns.talk);
  const id = asId(data.toolCallId) ?? "";
  const name = firstText(data.toolName) ?? "tool";
  const input = asObject(data.arguments);
  if (name === "report_intent") return turns.out.step(asString(input.intent) ?? "");
  if (name === "sql" && typeof input.query === "string" && isAboutPlan(input.query)) {
    memory.queries[id] = input.query;
    return;
  }
  const question = describeQuestion(name, input);
  if (question !== null) memory.questions[id] = question;
  turns.startCall({ id, name, owner, arg: toolArg(input.pattern ? { pattern: input.pattern } : data.arguments) });
}

function endCall(entry: JsonObject, turns: Turns): void {
  const data = asObject(entry.data);
  const memory = recall(turns.talk);
  const id = asId(data.toolCallId) ?? "";
  const query = memory.queries[id];
  delete memory.queries[id];
  if (turns.closeCall(id, data.success === true ? "allow" : "withdrawn")) return narrate(entry, turns);
  if (typeof query !== "string") return;
  if (data.success !== true) {
    turns.out.quietToolStarted(id, "sql");
    return narrate(entry, turns);
  }
  changePlan(query, memory, turns);
}

function changePlan(query: string, memory: Memory, { talk, out }: Turns): void {
  const table = new TodoTable(memory.todos);
  table.follow(query, out);
  memory.todos = table.rows;
  talk.plan = table.plan.map((item, at) => ({ id: String(at), ...item }));
}

/** Tells an entry as a headless run would. */
function narrate(entry: JsonObject, turns: Turns): void {
  if (typeof entry.type === "string") copilot.translator(turns.out).translate(entry);
}

function toggled(list: string[], item: string, isIn: boolean): string[] {
  return [...list.filter((each) => each !== item), ...isIn ? [item] : []];
}
