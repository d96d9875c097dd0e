import { truncateLine } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { countFlag, durationFlag, sizeFlag } from "../values.ts";
import { canAsk, confirmOrStop } from "../confirm.ts";
import { UserError } from "../../../base/os/errors.ts";
import { print } from "../../../base/os/stdio.ts";
import { formatBytes, plural } from "../../../base/text/units.ts";
import { prune } from "../../../actions/upkeep/prune.ts";
import { describeSpared } from "../../cards/action-results.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {
    "older-than": { value: "DURATION", help: "Remove runs that ended longer ago than this" },
    keep: { value: "N", help: "Remove all but the newest N runs that are over" },
    "max-size": { value: "SIZE", help: "Remove the oldest until the records fit in this, such as 500M or 2G" },
    "dry-run": { help: "Only say what would be removed" },
  },
  details:
    "A run goes when any rule says so. Never removed: an open run, a run whose worktree is in use or has unmerged work, " +
    "the last run of a roster seat, and anything that is not a readable record.",
  examples: ["agent-stream prune --older-than 30d --dry-run", "agent-stream prune --max-size 2G"],
  async run({ flags }) {
    const rules = {
      olderThanMs: durationFlag("older-than", flags["older-than"]),
      keep: countFlag("keep", flags.keep),
      maxBytes: sizeFlag("max-size", flags["max-size"]),
    };
    if (Object.values(rules).every((rule) => rule === undefined)) {
      throw new UserError(
        "prune needs a rule: --older-than 30d, --keep 500 or --max-size 2G. Add --dry-run to try it.",
      );
    }
    const size = flags["max-size"]?.trim() ?? "";
    if (/^[\d.]+$/.test(size) && !flags["dry-run"] && canAsk()) {
      await confirmOrStop(`--max-size ${size} has no unit, so it means ${size} bytes, not ${size}M. Prune to that?`);
    }
    const verb = flags["dry-run"] ? "would remove" : "removed";
    const total = { runs: 0, bytes: 0, failed: false };
    const results = prune(rules, flags["dry-run"] === true);
    for await (const { id, bytes, spared, worktree } of results) {
      const line = spared === null
        ? `${verb} ${id} (${formatBytes(bytes)})${worktree ? ` and its worktree ${worktree}` : ""}`
        : `kept ${id}: ${describeSpared(spared, id)}`;
      await print(`${truncateLine(line, 1000)}\n`);
      total.failed ||= spared?.kind === "failed";
      if (spared !== null) continue;
      total.runs++;
      total.bytes += bytes;
    }
    await print(`${verb} ${plural(total.runs, "run")}, ${formatBytes(total.bytes)} in all\n`);
    return Number(total.failed);
  },
});
