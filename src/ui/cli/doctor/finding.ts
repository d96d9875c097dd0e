import type { Look } from "../../theme/look.ts";
import { truncateLine } from "../../../base/text/sanitise.ts";
import { plural } from "../../../base/text/units.ts";

/** A `note` is something missing that not everyone needs. Only a `failure` changes the exit status. */
export type Level = "ok" | "note" | "failure";

export interface Finding {
  level: Level;
  subject: string;
  text: string;
  fix?: string;
}

export function ok(subject: string, text: string): Finding {
  return { level: "ok", subject, text };
}

export function note(subject: string, text: string, fix?: string): Finding {
  return { level: "note", subject, text, fix };
}

export function failure(subject: string, text: string, fix: string): Finding {
  return { level: "failure", subject, text, fix };
}

const SUBJECT_WIDTH = 8;
const MAX_TEXT = 600;

/** Formats a titled group of findings. Lines are not wrapped, so that a command in a fix can be copied whole. */
export function formatFindings(title: string, findings: readonly Finding[], { paint, marks }: Look): string {
  const mark = { ok: paint.ok(marks.done), note: paint.dim(marks.idle), failure: paint.err(marks.error) };
  const rows = findings.flatMap(({ level, subject, text, fix }) => {
    const advice = fix &&
      (level === "failure" ? `${paint.warn("fix:")} ${truncateLine(fix, MAX_TEXT)}` : paint.dim(fix));
    return [
      `  ${mark[level]} ${subject.padEnd(SUBJECT_WIDTH)}  ${truncateLine(text, MAX_TEXT)}`,
      ...advice ? [`${" ".repeat(SUBJECT_WIDTH + 6)}${advice}`] : [],
    ];
  });
  return `${paint.title(title)}\n${rows.join("\n")}\n\n`;
}

export function formatSummary(failures: number, { paint }: Look): string {
  return `${failures === 0 ? paint.ok("Nothing is broken.") : paint.err(`${plural(failures, "problem")} to fix.`)}\n`;
}
