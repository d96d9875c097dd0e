import { truncateLine } from "../../base/text/sanitise.ts";
import type { DrawContext } from "./layout.ts";
import { healthStyle } from "./health-style.ts";
import { padEnd } from "../../base/text/width.ts";
import type { SeatReport } from "../../actions/fleet/seat-report.ts";

/** One line for each seat: its status, its run's health while it has one, and why. */
export function seatTable(reports: readonly SeatReport[], { look }: DrawContext): string {
  const { marks, paint } = look;
  const widest = (text: (report: SeatReport) => string): number =>
    Math.max(...reports.map((report) => text(report).length));
  const state = ({ status, health }: SeatReport): string => status === "running" ? `${status} (${health})` : status;
  const [nameWidth, stateWidth] = [widest(({ name }) => name), widest(state)];
  return reports.map((report) => {
    const style = report.ok ? healthStyle(report.health, look) : { mark: marks.error, paint: paint.err };
    const lead = `${style.paint(style.mark)} ${padEnd(report.name, nameWidth)}  ${
      padEnd(style.paint(state(report)), stateWidth)
    }`;
    return `${lead}  ${truncateLine(report.reason, 500)}\n`;
  }).join("");
}
