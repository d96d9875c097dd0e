import { truncateLine } from "../../base/text/sanitise.ts";
import type { DrawContext } from "./layout.ts";
import { healthStyle } from "./health-style.ts";
import { padEnd } from "../../base/text/width.ts";
import type { SeatReport } from "../../actions/fleet/seat-report.ts";
import type { Conversation } from "../../model/state/resume.ts";
import type { Step } from "../../actions/fleet/relay.ts";

const CONVERSATION_WORDS: Record<Conversation, string> = {
  fresh: "fresh",
  pending: "resuming",
  resumed: "resumed",
  failed: "not resumed",
};

/** How a seat is started, to follow what was done about it. */
export function describePlan(plan: Extract<Step, { kind: "started" }>["plan"]): string {
  return truncateLine(plan.session === null ? `fresh: ${plan.whyFresh}` : `resuming session ${plan.session}`, 500);
}

/** One line for each seat: its status, its run's health while it has one, whether that was resumed, and why. */
export function seatTable(reports: readonly SeatReport[], { look }: DrawContext): string {
  const { marks, paint } = look;
  const widest = (text: (report: SeatReport) => string): number =>
    Math.max(...reports.map((report) => text(report).length));
  const state = ({ status, health }: SeatReport): string => status === "running" ? `${status} (${health})` : status;
  const origin = ({ conversation }: SeatReport): string => conversation ? CONVERSATION_WORDS[conversation] : "";
  const [nameWidth, stateWidth, originWidth] = [widest(({ name }) => name), widest(state), widest(origin)];
  return reports.map((report) => {
    const style = report.ok ? healthStyle(report.health, look) : { mark: marks.error, paint: paint.err };
    const lead = `${style.paint(style.mark)} ${padEnd(report.name, nameWidth)}  ${
      padEnd(style.paint(state(report)), stateWidth)
    }`;
    const paintOrigin = report.conversation === "failed" ? paint.err : paint.dim;
    const column = originWidth > 0 ? `${padEnd(paintOrigin(origin(report)), originWidth)}  ` : "";
    return `${lead}  ${column}${truncateLine(report.reason, 500)}\n`;
  }).join("");
}
