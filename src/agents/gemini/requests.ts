// What an open dialog asks. Neither the title nor the session file says, so it is worked out from the open calls.
import { asArray, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { commandLine, listChildren } from "../../base/processes/lookup.ts";
import type { Call, TurnState } from "../interactive/turn-state.ts";
import type { Turns } from "../interactive/turns.ts";
import { recall } from "./memory.ts";
import { SHELL } from "./tools.ts";

/** Tools whose dialogs are not a plain yes or no. */
const QUESTIONS = /^(ask_user|exit_plan_mode)$/;
/** A subagent's calls are not in the session's file. */
const SUBAGENT = "invoke_agent";
const NEVER_ASKS = /^(update_topic|write_todos)$/;
/** How many generations of processes lie below a window, down to a command: the launcher, Gemini, the shell. */
const DEPTH = 3;

/** Raises the request for the dialog that is open. It can be answered from outside only if all of it is known. */
export function askAboutDialog(turns: Turns): void {
  const { dialog, inputs = {} } = recall(turns.talk);
  const calls = turns.talk.calls.filter(({ name }) => !NEVER_ASKS.test(name));
  const describe = ({ id, name }: Call): string => describeCall(name, inputs[id] ?? {});
  const command = dialog?.type === "exec" ? asString(dialog.command) : null;
  const change = dialog?.type === "edit" ? asString(dialog.fileDiff) : null;
  const only = calls.length === 1 && calls[0]!.name !== SUBAGENT ? calls[0]! : null;
  if (only && QUESTIONS.test(only.name)) {
    const detail = describe(only);
    return turns.ask({ kind: "input", call: only.id, terminalOnly: true }, detail.split("\n")[0]!, detail);
  }
  if (only) {
    const detail = describe(only);
    return turns.ask({ kind: "permission", call: only.id, key: detail }, `${only.name} ${only.arg}`, detail);
  }
  if (command !== null || change !== null) {
    const text = command === null ? `edit ${asString(dialog?.filePath)}` : `${SHELL} ${command}`;
    const detail = change === null ? text : `${text}\n${change}`;
    return turns.ask({ kind: "permission", key: detail }, text, detail);
  }
  if (calls.length === 0 || calls.some(({ name }) => name === SUBAGENT)) {
    const text = "a dialog that only its terminal shows";
    return turns.ask({ kind: "input", terminalOnly: true }, text, [text, ...calls.map(describe)].join("\n"));
  }
  const text = `one of ${calls.length} calls: ${calls.map(({ name, arg }) => `${name} ${arg}`).join("; ")}`;
  const detail = ["One of these calls; only its terminal shows which.", ...calls.map(describe)].join("\n\n");
  const terminalOnly = calls.some(({ name }) => QUESTIONS.test(name));
  turns.ask({ kind: "permission", among: calls.map(({ id }) => id), key: detail, terminalOnly }, text, detail);
}

/** Whether a command that a dialog could be about is running, and so has been approved. */
export function isCommandRunning(talk: TurnState, pid: number): boolean {
  const { dialog, inputs = {} } = recall(talk);
  const commands = (dialog ? [dialog] : Object.values(inputs)).flatMap(({ command }) => firstText(command) ?? []);
  // The shell's script has the command between these two lines. `ps` may show a line break as its code.
  const squeeze = (text: string): string => text.replace(/\s|\\012/g, "");
  const isBelow = (parent: number, depth: number): boolean =>
    listChildren(parent).some((child) => {
      const script = squeeze(commandLine(child).join(""));
      return commands.some((command) => script.includes(`EXIT${squeeze(command)})__code=`)) ||
        (depth > 1 && isBelow(child, depth - 1));
    });
  return commands.length > 0 && isBelow(pid, DEPTH);
}

function describeCall(name: string, input: JsonObject): string {
  if (name === "ask_user") return asArray(input.questions).map(asObject).map(describeQuestion).join("\n");
  const { command, ...rest } = input;
  const isShell = name === SHELL && typeof command === "string";
  const fields = Object.entries(isShell ? rest : input)
    .map(([key, value]) => `${key}: ${asString(value) ?? JSON.stringify(value)}`);
  return [isShell ? `${name} ${command}` : name, ...fields].join("\n");
}

function describeQuestion({ question, options }: JsonObject): string {
  const choices = asArray(options).map(asObject)
    .map(({ label, description }, index) =>
      `${index + 1}. ${[label, description].filter((each) => firstText(each)).join(": ")}`
    );
  return [asString(question) ?? "a question", ...choices].join("\n");
}
