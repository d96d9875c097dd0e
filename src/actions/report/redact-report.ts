import { errorMessage, UserError } from "../../base/os/errors.ts";
import type { Report } from "../../model/report.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { redactorFor } from "../redact/redactor.ts";

const AT_ONCE = 6;

/** Redacts what is said of each run by that run's own secrets. `entries` are those behind `report.runs`. */
export async function redactReport(
  report: Report,
  entries: readonly RunEntry[],
): Promise<{ report: Report; removed: number }> {
  const redacted = { ...report, runs: [...report.runs] };
  let removed = 0;
  // The others are only counted.
  const due = [...entries.keys()].filter((at) =>
    entries.length === 1 || report.runs[at]!.section !== "other" || report.runs[at]!.changes
  );
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    for (let at; (at = due.shift()) !== undefined;) {
      const entry = entries[at]!;
      const redactor = await redactorFor(entry).catch((error) => {
        throw new UserError(
          `${entry.machine.name} stopped answering, so nothing was redacted: ${errorMessage(error)}`,
          1,
        );
      });
      const { title, cause, reason, project, agent, changes } = report.runs[at]!;
      const { details, ...texts } = await redactor.redactData({
        title,
        cause,
        reason,
        project,
        agent,
        changes,
        details: report.details,
      });
      redacted.runs[at] = { ...report.runs[at]!, ...texts };
      redacted.details = details;
      removed += redactor.removed;
    }
  }));
  return { report: redacted, removed };
}
