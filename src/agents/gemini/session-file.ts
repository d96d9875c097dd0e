// Gemini's file of a session, which has its prompts, messages, calls, tokens and errors, but no dialogs.
import { asArray, asNumber, asObject, asString, firstText, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { fileInfo, listFolder, readRegularFile } from "../../base/os/files.ts";
import { readNewEntries } from "../interactive/session-file.ts";
import type { Turns } from "../interactive/turns.ts";
import { planItems } from "../narrator/plan.ts";
import { apiMessage } from "../narrator/short-text.ts";
import { sumKnown } from "../narrator/usage-meter.ts";
import { forgetTurn, recall } from "./memory.ts";
import { callArg, SHELL, SILENT_FAILURE } from "./tools.ts";

const MAX_TOLD = 40;
const MAX_REGISTRY_BYTES = 4 * 1024 * 1024;
const CANCELLED = /^(Request cancelled|User cancelled the request)\.$/;
/** What Gemini itself adds to the history in the user's name. */
const NOT_A_PROMPT =
  /^\s*(<session_context>|<state_snapshot>|I ran the following shell command:|Here is (the|a summary of changes in the) user's editor context)/;

/** Finds a session's file and its size. A resume leaves a second, nearly empty one, so the largest is meant. */
export function findSessionFile(session: string, cwd: string): { path: string; size: number } | null {
  const home = `${Deno.env.get("GEMINI_CLI_HOME") || Deno.env.get("HOME")}/.gemini`;
  const registry = asObject(tryParse(readRegularFile(`${home}/projects.json`, MAX_REGISTRY_BYTES).text ?? ""));
  const name = cwd.split("/").findLast(Boolean) ?? "";
  // Its own worktrees are below the folder, and a link can give the folder any other name.
  const projects = Object.entries(asObject(registry.projects));
  const near = projects.filter(([root]) => root.includes(`/${name}`));
  const files = (near.length > 0 ? near : projects).flatMap(([, project]) => {
    const folder = `${home}/tmp/${project}/chats`;
    return listFolder(folder).filter((file) => file.name.endsWith(`-${session.slice(0, 8)}.jsonl`))
      .map((file) => ({ path: `${folder}/${file.name}`, size: fileInfo(`${folder}/${file.name}`)?.size ?? 0 }));
  });
  return files.sort((a, b) => b.size - a.size)[0] ?? null;
}

/** Tells what the file has gained. */
export function readSession(turns: Turns): void {
  for (const entry of readNewEntries(turns.talk)) {
    // A patch repeats the history, and the time of the last update follows every message.
    if ("$patch" in entry || Object.keys(asObject(entry.$set)).join() === "lastUpdated") continue;
    turns.kept.push(entry);
    delete recall(turns.talk).doubtSince;
    turns.source = "session file";
    translateEntry(entry, turns);
  }
}

function translateEntry(entry: JsonObject, turns: Turns): void {
  const memory = recall(turns.talk);
  const resumed = asString(asObject(entry.$set).sessionId);
  if (resumed !== null) turns.identify(memory.session = resumed);
  const id = asString(entry.id);
  if (id === null) return;
  const isNew = !memory.told?.includes(id);
  if (isNew) memory.told = [...memory.told?.slice(1 - MAX_TOLD) ?? [], id];
  const text = readText(entry.displayContent ?? entry.content);
  if (entry.type === "gemini") return onMessage(entry, isNew, turns);
  if (!isNew) return;
  if (entry.type === "user") return onUser(entry, text, turns);
  if (entry.type === "error") return onError(text, turns);
  if (entry.type === "warning") return turns.out.warning(text);
  if (!CANCELLED.test(text)) return text ? turns.out.note(text) : undefined;
  if (!turns.talk.inTurn) return;
  turns.interrupt();
  forgetTurn(turns.talk);
}

function onUser(entry: JsonObject, text: string, turns: Turns): void {
  const memory = recall(turns.talk);
  const isToolResult = asArray(entry.content).some((part) => "functionResponse" in asObject(part));
  if (isToolResult || text === "" || NOT_A_PROMPT.test(text)) return;
  if (memory.awaitsPrompt) memory.awaitsPrompt = false;
  else startTurn(text, turns);
}

/** Begins a turn. A queued prompt starts at once, so the end of the one before may not have been seen. */
export function startTurn(prompt: string | null, turns: Turns): void {
  const memory = recall(turns.talk);
  if (turns.talk.inTurn && memory.reply !== undefined) turns.finish(memory.reply);
  if (turns.talk.calls.length === 0) forgetTurn(turns.talk);
  memory.isReady = true;
  // Not before, since a session with no prompt cannot be resumed.
  turns.identify(memory.session ?? null);
  turns.prompted(prompt);
}

function onError(text: string, turns: Turns): void {
  const cause = /^\[API Error: (.*)\]/s.exec(text)?.[1];
  if (cause === undefined || !turns.talk.inTurn) {
    if (turns.talk.inTurn) recall(turns.talk).error = text;
    return turns.out.warning(text);
  }
  turns.fail(apiMessage(cause) || text);
  forgetTurn(turns.talk);
}

function onMessage(entry: JsonObject, isNew: boolean, turns: Turns): void {
  const memory = recall(turns.talk);
  const model = asString(entry.model);
  // One with no model is Gemini's own repair of the history.
  if (model === null) return;
  const calls = asArray(entry.toolCalls).map(asObject);
  if (isNew) {
    const [text, tokens] = [readText(entry.content), asObject(entry.tokens)];
    if (model !== turns.talk.model) turns.identify(null, model);
    turns.out.usage.add({
      input: tokens.input,
      output: sumKnown(tokens.output, tokens.thoughts),
      cached: asNumber(tokens.cached),
    });
    for (const thought of asArray(entry.thoughts).map(asObject)) {
      turns.out.think([thought.subject, thought.description].filter((each) => firstText(each)).join(": "));
    }
    if (text.trim() !== "") turns.say(text);
    if (turns.talk.inTurn) memory.reply = text;
  }
  if (calls.length > 0 && memory.told?.at(-1) === entry.id) delete memory.reply;
  for (const call of calls) onCall(call, turns);
}

function onCall(call: JsonObject, turns: Turns): void {
  const memory = recall(turns.talk);
  const [id, name, input] = [asString(call.id), asString(call.name) ?? "", asObject(call.args)];
  if (id === null) return;
  const hasEnded = ["success", "error", "cancelled"].includes(asString(call.status) ?? "");
  if (!hasEnded) {
    if (turns.out.isToolOpen(id) || !turns.talk.inTurn) return;
    memory.inputs = { ...memory.inputs, [id]: input };
    turns.startCall({ id, name, arg: callArg(name, input), owner: null });
    if (name === "update_topic") turns.out.step(callArg(name, input));
    return;
  }
  const wasAsked = turns.talk.requests.some((request) => request.call === id);
  const how = call.status === "cancelled" ? "deny" : "allow";
  if (!turns.closeCall(id, wasAsked ? how : "withdrawn")) return;
  delete memory.inputs?.[id];
  delete memory.dialog;
  const response = asObject(asObject(asObject(asArray(call.result)[0]).functionResponse).response);
  const shown = asString(call.resultDisplay)?.trim() ?? "";
  const exit = /^Exit Code: -?[1-9]\d*$/m.exec(asString(response.output) ?? "")?.[0];
  if (call.status === "cancelled" && /denied/.test(asString(response.error) ?? "")) {
    turns.out.toolFailed(id, "declined");
  } else if (call.status === "cancelled") turns.out.toolInterrupted(id);
  else if (call.status === "error") turns.out.toolFailed(id, firstText(response.error, shown));
  else if (name === SHELL && (exit || SILENT_FAILURE.test(shown))) turns.out.toolFailed(id, exit ?? shown);
  else {
    turns.out.toolSucceeded(id);
    if (name !== "write_todos") return;
    turns.talk.plan = planItems(input.todos).map((item, index) => ({ ...item, id: String(index) }));
    turns.out.plan(turns.talk.plan);
  }
}

function readText(content: unknown): string {
  return asString(content) ?? asArray(content).map((part) => asString(asObject(part).text) ?? "").join("");
}
