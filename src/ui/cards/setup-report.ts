import type { SetupStep, Subject } from "../../actions/setup/steps.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { plural } from "../../base/text/units.ts";
import type { Look } from "../theme/look.ts";

const SUBJECT_WIDTH = 7;
const MAX_TEXT = 600;

/** One machine's steps. Lines are not wrapped, so that a path or a command can be copied whole. */
export function formatSetup(machine: string, steps: readonly SetupStep[], dryRun: boolean, look: Look): string {
  const { paint, marks } = look;
  const rows = steps.flatMap((step) => {
    const row = (mark: string, text: string): string => `  ${mark} ${step.subject.padEnd(SUBJECT_WIDTH)}  ${text}`;
    const what = truncateLine(step.what, MAX_TEXT);
    if (step.kind === "same") return row(paint.dim(marks.idle), paint.dim(`up to date: ${what}`));
    if (step.kind !== "changed") {
      return row(step.kind === "note" ? paint.warn(marks.warn) : paint.err(marks.error), what);
    }
    const more = [step.copy && `the old one ${dryRun ? "would be" : "is"} kept as ${step.copy}`, step.advice];
    return [
      row(paint.ok(dryRun ? marks.active : marks.done), `${dryRun ? "would install" : "installed"} ${what}`),
      ...more.flatMap((text) => text ? " ".repeat(SUBJECT_WIDTH + 6) + paint.dim(truncateLine(text, MAX_TEXT)) : []),
    ];
  });
  return `${paint.title(machine)}\n${rows.join("\n")}\n\n`;
}

export function describeProgress(machine: string, subject: Subject, sent?: number): string {
  if (sent === undefined) return `${machine}: ${subject === "machine" ? "connecting" : subject}`;
  return `${machine}: ${sent < 1 ? `sending ${Math.floor(sent * 100)}%` : "checking"}`;
}

export function summariseSetup(results: ReadonlyMap<string, SetupStep[]>, dryRun: boolean, { paint }: Look): string {
  const having = (wanted: SetupStep["kind"]): string[] =>
    [...results].filter(([, steps]) => steps.some(({ kind }) => kind === wanted)).map(([name]) => name);
  const [failed, changed, all] = [having("failed"), having("changed").length, plural(results.size, "machine")];
  if (failed.length > 0) return `${paint.err(`${failed.length} of ${all} failed: ${failed.sort().join(", ")}.`)}\n`;
  if (dryRun) return `${changed} of ${all} would change.\n`;
  return `${paint.ok(`${all} ready; ${changed === 0 ? "nothing" : changed} changed.`)}\n`;
}

/** What is left for the user once the machines are ready. */
export function describeNext(results: ReadonlyMap<string, SetupStep[]>, hasSeats: boolean): string {
  const changes = [...results.values()].flat().filter((step) => step.kind === "changed");
  if (!hasSeats || changes.length === 0) return "";
  const isUpgrade = changes.some(({ subject, copy }) => subject === "program" && copy);
  const roll = "Live seats keep the old program. `agent-stream fleet restart --board --outdated --when-idle` moves " +
    "the interactive ones over.\n";
  const start = "`agent-stream fleet up --board` starts the seats that are missing.\n";
  return (isUpgrade ? roll : "") + (changes.some(({ subject }) => subject === "roster") ? start : "");
}
