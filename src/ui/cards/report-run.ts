// The report of one run: its facts and its longer texts, and how a terminal draws them.

import { truncate } from "../../base/text/sanitise.ts";
import { formatDuration, plural, tokenPhrase } from "../../base/text/units.ts";
import { displayWidth, padEnd, wrap } from "../../base/text/width.ts";
import type { Report, ReportRun, RunDetails } from "../../model/report.ts";
import { type DrawContext, flow, hangLines, wrapIndented } from "./layout.ts";
import { costPhrase, statusWord, waitedPhrase } from "./report-outline.ts";
import { statusStyle } from "./report-screen.ts";

const PLAN_MARKS = { done: "[x]", active: "[>]", pending: "[ ]", dropped: "[-]" };
const MAX_LINE = 2000;

export interface RunFact {
  label: string;
  /** Our own words, and then the run's. */
  text: string;
  quoted?: string;
}

export interface RunPassage {
  title: string;
  lines: string[];
  /** How many lines are not among them. */
  left: number;
}

export function runFacts(report: Report): RunFact[] {
  const { agent, project, machine, id, assurance } = report.runs[0]!;
  const { model, branch, elapsed_s = null, tokens, check } = report.details ?? {};
  const ending = check?.status === "failed"
    ? `failed with exit ${check.exit}`
    : assurance === "stale"
    ? "stale"
    : "passed";
  const joined = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join(", ");
  return [
    { label: "Check", text: check ? `${ending}:` : report.details ? "none was run" : "", quoted: check?.command },
    { label: "Agent", text: "", quoted: joined(agent, model) },
    { label: "Where", text: "", quoted: joined(project, branch, machine) },
    { label: "Time", text: elapsed_s === null ? "" : formatDuration(elapsed_s) },
    { label: "Waited", text: waitedPhrase(report) },
    { label: "Cost", text: joined(costPhrase(report), tokens ? tokenPhrase(tokens) : null) },
    { label: "Run", text: "", quoted: id ?? "" },
  ].filter(({ text, quoted }) => text || quoted);
}

/** What went wrong comes first. Each passage has at most `most` lines. */
export function runPassages({ runs: [run], details }: Report, most: number): RunPassage[] {
  const passage = (
    title: string,
    text: string | null | undefined,
    keep: "start" | "end" = "start",
    limit = most,
  ): RunPassage[] => {
    const all = text ? text.split("\n") : [];
    const lines = (keep === "start" ? all.slice(0, limit) : all.slice(-limit)).map((line) => truncate(line, MAX_LINE));
    return lines.length === 0 ? [] : [{ title, lines, left: all.length - lines.length }];
  };
  const { requests = [], check, stderr, task, answer, last_said, plan = [] } = details ?? {};
  return [
    ...requests.slice(0, 3).flatMap((request) => passage("It asks", request)),
    ...passage("End of the check's output", check?.output, "end", Math.min(most, 30)),
    ...passage("End of its output", stderr, "end", Math.min(most, 30)),
    ...passage("Task", task === run!.title ? null : task),
    ...passage("Answer", answer),
    ...passage("Last said", last_said),
    ...passage(...describeChanges(run!, details)),
    ...passage("Plan", plan.map(({ text, status }) => `${PLAN_MARKS[status]} ${text}`).join("\n")),
  ];
}

function describeChanges({ changes }: ReportRun, details: RunDetails | null): [title: string, text: string] {
  const diff = details?.diff;
  if (diff?.length) {
    const total = (key: "added" | "removed"): number => diff.reduce((sum, file) => sum + file[key], 0);
    const figures = diff.map(({ added, removed }) => `+${added} -${removed}`);
    const widest = figures.reduce((most, { length }) => Math.max(most, length), 0);
    const rows = diff.map(({ path }, at) => `${figures[at]!.padEnd(widest)}  ${path}`);
    return [`Changed ${plural(diff.length, "file")} (+${total("added")} -${total("removed")})`, rows.join("\n")];
  }
  const { files = [], count = 0, source } = changes ?? {};
  const howMany = count === null ? `more than ${files.length} files` : plural(count, "file");
  return [`${source === "edits" ? "Its tools edited" : "Changed"} ${howMany}`, files.join("\n")];
}

/** The reason, or for a failure the cause, which can say more. */
export function runVerdict({ section, health, cause, reason }: ReportRun): string {
  return section === "failed" && health === "failed" ? cause : reason;
}

/** `most` is the most lines of each passage. */
export function runReportRows(report: Report, most: number, context: DrawContext): string[] {
  const { look, width } = context;
  const { title, dim, accent } = look.paint;
  const run = report.runs[0]!;
  const { mark, paint } = statusStyle(run, look);
  const factRows = ({ label, text, quoted }: RunFact): string[] =>
    hangLines(`  ${padEnd(dim(label), 7)} `, wrap(`${text} ${quoted ?? ""}`, width - 10));
  const headingRows = (heading: string, note: string): string[] =>
    note !== "" && displayWidth(`${heading}  ${note}`) <= width
      ? [`${title(heading)}  ${dim(note)}`]
      : [title(heading), ...note === "" ? [] : wrapIndented(note, 2, width - 2, dim)];
  const passageRows = ({ title: heading, lines, left }: RunPassage): string[] => [
    "",
    ...headingRows(heading, left > 0 ? `${plural(left, "line")} not shown; --all shows them` : ""),
    ...lines.flatMap((line) => line.trim() === "" ? [""] : wrapIndented(line.replaceAll("\t", "  "), 2, width - 2)),
  ];
  return [
    ...flow([{ text: `${mark} ${statusWord(run)}`, paint }, { text: run.title, paint: title }], 2, context),
    ...wrapIndented(runVerdict(run), 2, width - 2),
    ...runFacts(report).flatMap(factRows),
    ...runPassages(report, most).flatMap(passageRows),
    "",
    title("Next"),
    ...run.next.map((command) => `  ${accent(command)}`),
  ];
}
