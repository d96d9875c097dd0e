import type { RunEntry } from "../../../monitor/entry.ts";
import { cleanLine, type DrawContext, fieldRows, separated } from "../../cards/layout.ts";
import { healthStyle } from "../../cards/health-style.ts";
import type { LoggedRequest } from "../../../model/state/requests.ts";
import { plural } from "../../../base/text/units.ts";
import { displayWidth, sliceColumns, truncateColumns, wrap } from "../../../base/text/width.ts";
import { type Hint, padRows, ruleRow } from "../screen-rows.ts";
import { folderName, projectLabel, shortLabel } from "../labels.ts";
import { broken, requestRows, requestTitle } from "./request-rows.ts";

const DRAFT_ROWS = 4;
const ROOMY_HEIGHT = 24;
const WORDS = {
  answer: { verb: "Answer", doing: "Sending the answer" },
  send: { verb: "Send to", doing: "Sending the prompt" },
  stop: { verb: "Stop", doing: "Stopping" },
  merge: { verb: "Merge", doing: "Merging" },
  discard: { verb: "Discard", doing: "Discarding" },
};

export interface DialogState {
  entry: RunEntry;
  wish: "answer" | "stop" | "send" | "merge" | "discard";
  /** `over`: it failed, or there is nothing left to decide. */
  phase: "reading" | "asking" | "working" | "over";
  request: LoggedRequest | null;
  /** The words being typed, or null while keys choose. */
  draft: string | null;
  /** Whether the words go with a denial. */
  denies: boolean;
  scroll: number;
  note: string;
}

/** The dialog's rows, and how far its text scrolls. The run's name stays at the top and the keys at the bottom. */
export function dialogView(
  state: DialogState,
  context: DrawContext,
  height: number,
): { rows: string[]; page: number; furthest: number } {
  const { look, width } = context;
  const { entry, request } = state;
  const verb = state.wish === "stop" && entry.health === "crashed" ? "Clean up after" : WORDS[state.wish].verb;
  const title = truncateColumns(`${verb} ${fullName(entry)}`, width, look.marks.ellipsis);
  // With little room, what the agent last said matters more to a prompt than where it runs.
  const facts = [...factRows(entry, context).slice(state.wish === "send" && height < ROOMY_HEIGHT ? -1 : 0), ""];
  const text = state.wish === "stop"
    ? stopRows(entry, context)
    : state.wish === "send"
    ? sendRows(entry, context)
    : state.wish !== "answer"
    ? workRows(entry, state.wish, context)
    : request
    ? [look.paint.warn(`${look.marks.wait} ${requestTitle(request)}`), ...requestRows(request, context)]
    : [];
  const bottom = bottomRows(state, context);
  const page = Math.max(0, Math.min(facts.length + text.length + 1, height - bottom.length - 3));
  const furthest = Math.max(0, facts.length + text.length - page);
  const top = Math.min(state.scroll, furthest);
  const more = top < furthest ? plural(furthest - top, "more row") : "";
  const rows = [
    look.paint.title(title),
    ruleRow(look, width),
    ...padRows([...facts, ...text].slice(top, top + page), page),
    more ? look.paint.warn(`${look.marks.divider} ${more}: ${scrollKey(state)} scrolls`) : ruleRow(look, width),
    ...bottom,
  ];
  return { rows: padRows(rows, height).map((row) => sliceColumns(row, width)), page, furthest };
}

function sendRows({ health, state }: RunEntry, { look: { paint, marks }, width }: DrawContext): string[] {
  const said = wrap(cleanLine(state?.last_text), Math.max(1, width - 2)).filter(Boolean);
  const wait = "It is working, so the prompt waits for the end of its turn. Keep the watcher open until then.";
  return [
    ...said.length > 0 ? [paint.dim("It last said:"), ...said.map((row) => `${paint.dim(marks.side)} ${row}`)] : [],
    ...health === "working" ? wrap(wait, width).map(paint.warn) : [],
  ];
}

function workRows({ state }: RunEntry, wish: "merge" | "discard", context: DrawContext): string[] {
  const check = state?.verification;
  const what = wish === "discard"
    ? "This removes the worktree, with any ignored files in it. The work is kept under a git ref, and the record stays."
    : "This commits what the run left, and merges it into the branch that is checked out where the run was started. " +
      "If it has a check, that must pass on the result first. Keep the watcher open until then.";
  return [
    ...fieldRows("changes", state?.worktree?.changes, "wrap", context),
    ...fieldRows("check", check ? `${check.status}: ${check.command}` : "none has run", "shorten", context),
    "",
    ...wrap(what, context.width),
  ];
}

function scrollKey({ draft }: DialogState): string {
  return draft === null ? "space" : "PgDn";
}

/** `MACHINE:NAME` on a board. */
export function fullName(entry: RunEntry): string {
  return [cleanLine(entry.machine.name), shortLabel(entry)].filter(Boolean).join(":");
}

function factRows(entry: RunEntry, context: DrawContext): string[] {
  const { look } = context;
  const { mark, plain, paint } = healthStyle(entry.health, look);
  const { state } = entry;
  return [
    ...fieldRows("run", separated(look, folderName(entry), cleanLine(state?.agent)), "wrap", context),
    ...fieldRows("machine", entry.machine.name ?? "this one", "wrap", context),
    ...fieldRows("project", state?.project.name && projectLabel(entry, look), "shorten", context),
    ...fieldRows("folder", state?.worktree?.path ?? state?.project.dir, "path", context),
    ...fieldRows("task", state?.task, "shorten", context),
    ...fieldRows("health", `${mark} ${plain}`, "shorten", context, paint),
  ];
}

function stopRows({ health, state }: RunEntry, context: DrawContext): string[] {
  const what = health === "crashed"
    ? "This stops any process that the crashed run left behind, with TERM and then KILL. Its record stays as it is."
    : "This stops the agent and every process it started: politely first, then with TERM, then with KILL. " +
      "Its record and the files it changed are kept.";
  const tools = state?.open_tools.flatMap((tool) => fieldRows("running", tool, "wrap", context)) ?? [];
  return [...wrap(what, context.width), ...tools.length > 0 ? ["", ...tools] : []];
}

function bottomRows(state: DialogState, context: DrawContext): string[] {
  const { look: { paint, marks }, width } = context;
  const { phase, wish, note } = state;
  const doing = phase === "reading" ? "Reading the request" : WORDS[wish].doing;
  const status = phase === "over"
    ? wrap(`${marks.error} ${note}`, width).map(paint.err)
    : phase === "asking"
    ? [...draftRows(state, context), ...wrap(note, width).map(paint.warn)]
    : [paint.accent(doing + marks.ellipsis)];
  // No key is left out on a narrow screen: they take more rows.
  const keys: string[] = [];
  for (const [key, meaning] of keyHints(state)) {
    const hint = `${paint.accent(key)} ${meaning}`;
    if (keys.length > 0 && displayWidth(keys.at(-1) + hint) + 3 <= width) keys[keys.length - 1] += `   ${hint}`;
    else keys.push(hint);
  }
  return [...status, ...keys];
}

function draftRows(
  { draft, denies, wish }: DialogState,
  { look: { paint, capabilities }, width }: DrawContext,
): string[] {
  if (draft === null) return [];
  const all = draft.split("\n").flatMap((line) => broken(line, Math.max(2, width - 3)));
  const above = all.length > DRAFT_ROWS ? paint.dim(` (${plural(all.length - DRAFT_ROWS, "row")} above)`) : "";
  const rows = all.slice(-DRAFT_ROWS).map((row) => `${paint.accent(">")} ${row}`);
  rows[rows.length - 1] += paint.accent(capabilities.unicode ? "▏" : "_");
  return [
    paint.title(denies ? "Deny, and tell the agent:" : wish === "send" ? "Your prompt:" : "Your answer:") + above,
    ...rows,
  ];
}

function keyHints({ phase, wish, request, draft, denies }: DialogState): Hint[] {
  if (phase === "working") return [["esc", "go back while it works"]];
  if (phase !== "asking") return [["esc", "back"]];
  if (wish !== "answer" && wish !== "send") return [["y", `${wish} it`], ["esc", "leave it"]];
  if (draft === null) return [["y", "allow"], ["n", "deny"], ["m", "deny with a message"], ["esc", "back"]];
  const other: Hint[] = request?.kind === "input" ? [["tab", denies ? "answer instead" : "deny instead"]] : [];
  return [["enter", denies ? "deny" : "send"], ...other, ["esc", "back"]];
}
