import { cleanLine } from "./layout.ts";
import { formatCost, formatTokens, plural } from "../../base/text/units.ts";
import { displayWidth, fitLine, padEnd, padStart } from "../../base/text/width.ts";
import type { Look } from "../theme/look.ts";
import type { Grouping, UsageRow } from "../../actions/upkeep/usage-totals.ts";

const MAX_LABEL = 32;
const FIGURES = ["RUNS", "INPUT", "CACHED", "OUTPUT", "TOKENS", "COST"];

export function usageTable(
  rows: readonly UsageRow[],
  total: UsageRow,
  groupings: readonly Grouping[],
  look: Look,
): string {
  const { dim, title } = look.paint;
  const figures = (row: UsageRow): string[] => [
    String(row.runs),
    ...[row.input, row.cached, row.output].map((tokens) => tokens === null ? "-" : formatTokens(tokens)),
    row.tokens === null ? "-" : `${formatTokens(row.tokens)}${row.usage_lacks.length > 0 ? "+" : ""}`,
    row.cost_usd === null ? "-" : formatCost(row.cost_usd),
  ];
  const label = (text: string | null | undefined): string =>
    fitLine(cleanLine(text) || "-", MAX_LABEL, look.marks.ellipsis);
  const cells = [
    [...groupings.map((grouping) => grouping.toUpperCase()), ...FIGURES],
    ...rows.map((row) => [...groupings.map((grouping) => label(row[grouping])), ...figures(row)]),
    [...groupings.map((_, at) => at === 0 ? "total" : ""), ...figures(total)],
  ];
  const widths = cells[0]!.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, displayWidth(row[column]!)), 0)
  );
  const lines = cells.map((row) =>
    row.map((cell, column) => (column < groupings.length ? padEnd : padStart)(cell, widths[column]!)).join("  ")
  );
  const gaps = [
    total.runs_without_tokens > 0 && `${plural(total.runs_without_tokens, "run")} reported no tokens`,
    total.runs_without_cost > 0 && `${plural(total.runs_without_cost, "run")} reported no cost`,
  ].filter(Boolean);
  const note = gaps.length === 0 ? [] : [dim(`${gaps.join(" and ")}, so the true totals may be higher.`)];
  if (total.usage_lacks.length > 0) note.push(dim(cleanLine(`+ not counting ${total.usage_lacks.join(", ")}.`)));
  return [dim(lines[0]!), ...lines.slice(1, -1), title(lines.at(-1)!), ...note, ""].join("\n");
}
