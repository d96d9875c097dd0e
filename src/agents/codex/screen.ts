// Recognises parts of Codex's screen at any width. It is used only to raise an alarm or to hold keys back.

import type { CallInput } from "./memory.ts";

const RULE = /^─{10,}$/;
const PLACEHOLDER = "AskCodextodoanything";
const APPROVAL_END = /›?1\.Yes,proceed\(y\)(?:(?!1\.Yes,proceed).)*esctocancel[^─]{0,60}$/;
const CUT_SHORT = /\[….*$/;

/** Wrapping changes only the white space. */
function squash(text: string): string {
  return text.replace(/\s+/g, "");
}

/** What is in the input box, without white space; null unless the box is there, with only its footer below. */
export function readInputBox(screen: string): string | null {
  const lines = screen.split("\n").map((line) => line.trim()).filter((line) => line !== "");
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom && RULE.test(line));
  const footer = lines.slice(bottom + 1);
  if (top < 0 || footer.length > 4 || footer.some((line) => line.startsWith("›"))) return null;
  const box = squash(lines.slice(top + 1, bottom).join(""));
  return box.startsWith("›") ? box.slice(1) : null;
}

export function isInputEmpty(screen: string): boolean {
  return readInputBox(screen) === PLACEHOLDER;
}

/** Whether the input box holds this text and no more. Of a long one it shows the end, or only its length. */
export function holdsText(screen: string, text: string): boolean {
  const box = readInputBox(screen);
  return !!box && box !== PLACEHOLDER && (/^\[PastedContent\d+chars\]$/.test(box) || squash(text).endsWith(box));
}

/** Whether a list of choices has the keyboard. */
export function showsChoices(screen: string): boolean {
  return readInputBox(screen) === null && /^\s*[›>] \d+\. /m.test(screen);
}

/** Whether the screen ends with the dialog that asks to approve this very call. */
export function showsApproval(screen: string, { command, text }: CallInput): boolean {
  const all = squash(screen);
  const end = all.search(APPROVAL_END);
  const start = all.lastIndexOf("Wouldyouliketo", end);
  if (end < 0 || start < 0) return false;
  const dialog = all.slice(start, end);
  if (dialog.startsWith("Wouldyouliketomakethefollowingedits?")) {
    const names = [...text.matchAll(/\*\*\* \w+ File: (?:[^\n\\]*\/)?([^\n\\]+)/g)].map((match) => squash(match[1]!));
    return names.some((name) => dialog.includes(name));
  }
  if (!dialog.startsWith("Wouldyouliketorunthefollowingcommand?")) return false;
  // The reason comes first, and may hold a dollar sign too.
  return [...dialog.matchAll(/\$/g)].some(({ index }) => {
    const whole = dialog.slice(index + 1);
    const shown = whole.replace(CUT_SHORT, "");
    if (shown === "") return false;
    // A script names its command in a string.
    if (command === null) return [`"${shown}"`, `'${shown}'`, `\`${shown}\``].some((it) => squash(text).includes(it));
    return shown === whole ? squash(command) === shown : squash(command).startsWith(shown);
  });
}
