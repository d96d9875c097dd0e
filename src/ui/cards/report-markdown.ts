// The report as Markdown. Whatever is not our own wording stands in code, where GitHub makes no mention, link or HTML.

import { sanitiseLine, truncate } from "../../base/text/sanitise.ts";
import { plural } from "../../base/text/units.ts";
import { wrap } from "../../base/text/width.ts";
import type { Report } from "../../model/report.ts";
import * as words from "./report-outline.ts";
import { runFacts, runPassages, runVerdict } from "./report-run.ts";

/** With these, a report stays under the 65,536 characters of a comment on GitHub. */
const MAX_SECTION_CHARACTERS = 13_000;
const MAX_PASSAGE_CHARACTERS = 6000;
const MAX_PASSAGE_LINES = 100;
const MAX_NAMES = 10;
const BLOCK_WIDTH = 110;

const MARKS: Record<string, string> = {
  ...{ checked: "✅", merged: "✅", claimed: "⚪", doubted: "⚠️", stale: "⚠️", "not merged": "⚠️" },
  ...{ failed: "❌", crashed: "❌", offline: "❌", blocked: "✋", stalled: "⚠️", unconfirmed: "❓", unknown: "❓" },
};

/** `report` has been redacted, and `removed` says of how many secrets. */
export function reportMarkdown(report: Report, isOneRun: boolean, removed: number): string {
  const body = (isOneRun ? runBlocks(report) : nightBlocks(report)).filter(Boolean).join("\n\n");
  // Some were in text that is not shown.
  const shown = Math.min(removed, body.split("[redacted:").length - 1);
  return `${body}\n\n_Redacted: ${plural(shown, "secret")} removed. No redaction is complete._\n`;
}

function nightBlocks(report: Report): string[] {
  const { older_unmerged: older, cost, waited } = report;
  const total = (label: string, text: string, command: string | null): string =>
    `- **${label}:** ${ownWords(text)}${command ? ` · ${code(command)}` : ""}`;
  const rest = words.restPhrase(report);
  const totals = [
    total("Cost", words.costPhrase(report), cost.next),
    total("Waited for a person", words.waitedPhrase(report), waited.next),
    ...rest ? [total("Other runs", rest, null)] : [],
    ...report.edits_unknown > 0 ? [total("Unread", words.unreadPhrase(report), null)] : [],
    ...older ? [total("Earlier", words.olderPhrase(older.runs), older.next)] : [],
  ];
  return [
    `## ${ownWords(words.headline(report))}`,
    words.calmPhrase(report) ?? "",
    totals.join("\n"),
    ...words.outline(report, true).flatMap(({ key, title, runs, groups }) => {
      let room = MAX_SECTION_CHARACTERS;
      const items = groups.map((group) => groupItem(group, key === "changed")).filter((item) =>
        (room -= item.length) >= 0
      );
      const left = groups.slice(items.length).flatMap(({ runs }) => runs).length;
      return [`### ${title} (${runs.length})`, [...items, ...left ? [`- and ${left} more, not shown`] : []].join("\n")];
    }),
  ];
}

function groupItem(group: words.ReportGroup, isChange: boolean): string {
  const { runs, status, cause } = group;
  const names = runs.slice(0, MAX_NAMES).map((run) => code(truncate(words.fullName(run), 60))).join(", ");
  const more = runs.length > MAX_NAMES ? ` and ${runs.length - MAX_NAMES} more` : "";
  return [
    `- ${isChange ? `**${status}**` : badge(status)} ${names}${more}: ${code(truncate(cause, 400))}`,
    ...words.firstCommands(group).slice(0, MAX_NAMES).map((command) => `  - Next: ${code(command)}`),
  ].join("\n");
}

function runBlocks(report: Report): string[] {
  const run = report.runs[0]!;
  const facts = runFacts(report).map(({ label, text, quoted }) =>
    [`- **${label}:**`, ownWords(text), quoted && code(truncate(quoted, 400))].filter(Boolean).join(" ")
  );
  return [
    `## ${badge(words.statusWord(run))} ${code(truncate(run.title, 100))}`,
    block(wrap(runVerdict(run), BLOCK_WIDTH)),
    facts.join("\n"),
    ...runPassages(report, MAX_PASSAGE_LINES).flatMap(({ title, lines, left }) => {
      let room = MAX_PASSAGE_CHARACTERS;
      const fits = (line: string): boolean => (room -= line.length + 1) >= 0;
      const kept = title.startsWith("End of") ? lines.toReversed().filter(fits).reverse() : lines.filter(fits);
      const cut = left + lines.length - kept.length;
      const rows = kept.flatMap((line) => line.length > BLOCK_WIDTH ? wrap(line, BLOCK_WIDTH) : line);
      return [`### ${title}`, block(rows), cut > 0 ? `${plural(cut, "more line")} not shown.` : ""];
    }),
    "### Next",
    block(run.next, "sh"),
  ];
}

function badge(status: string): string {
  return [MARKS[status], `**${status}**`].filter(Boolean).join(" ");
}

/** A phrase of ours can hold a machine's name, or what an agent says its usage lacks. */
function ownWords(text: string): string {
  return /^(?:[a-z\d $,():]|\.(?=\d)|<(?=\$))*$/i.test(text) ? text.replace("<", "&lt;") : code(text);
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
}

function code(text: string): string {
  const line = sanitiseLine(text).trim() || "-";
  const fence = "`".repeat(longestBackticks(line) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

function block(lines: readonly string[], language = "text"): string {
  const text = lines.join("\n");
  const fence = "`".repeat(Math.max(3, longestBackticks(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}
