// One machine's share of a `fleet` command that was given for the board: what it is asked, and what it answers.
import * as v from "valibot";
import { HEALTHS } from "../../model/health/health.ts";
import { SEAT_STATUSES } from "./seat-report.ts";

const flag = v.optional(v.boolean());

export const orderSchema = v.object({
  action: v.picklist(["up", "status", "down", "restart"]),
  /** The roster that decides, as it was written, so that `~` means the home of the machine that reads it. */
  roster: v.unknown(),
  /** What the board calls the machine that is asked, and all of its machines. */
  machine: v.string(),
  machines: v.array(v.string()),
  /** Null for all. A name that is not among its seats is passed over. */
  seats: v.nullable(v.array(v.string())),
  options: v.object({ dryRun: flag, resume: flag, outdated: flag, whenIdle: flag }),
});

const plan = v.union([v.object({ session: v.string() }), v.object({ session: v.null(), whyFresh: v.string() })]);
const name = v.string();

const step = v.variant("kind", [
  v.object({ name, kind: v.literal("started"), id: v.string(), interactive: v.boolean(), plan }),
  v.object({ name, kind: v.picklist(["would-start", "would-restart"]), plan }),
  v.object({ name, kind: v.picklist(["stopped", "not-running"]) }),
  v.object({ name, kind: v.literal("left-alone"), status: v.string() }),
  v.object({ name, kind: v.picklist(["backing-off", "not-idle"]), reason: v.string() }),
  v.object({ name, kind: v.literal("failed"), message: v.string() }),
]);

const report = v.object({
  name,
  status: v.picklist(SEAT_STATUSES),
  ok: v.boolean(),
  health: v.fallback(v.picklist(HEALTHS), "unknown"),
  reason: v.string(),
  id: v.nullable(v.string()),
  conversation: v.fallback(v.nullable(v.picklist(["fresh", "pending", "resumed", "failed"])), null),
  written_by: v.nullish(v.string(), null),
});

/** What would keep a machine's seats from being looked after. */
const gap = v.variant("kind", [
  v.object({ kind: v.picklist(["roster-differs", "no-roster", "tells-nobody", "no-timer", "timer-stopped"]) }),
  v.object({ kind: v.picklist(["no-hooks", "outdated"]), names: v.array(v.string()) }),
]);

export const replySchema = v.object({
  version: v.string(),
  /** The places in the roster of the seats that are its own. */
  owns: v.array(v.number()),
  steps: v.array(step),
  reports: v.array(report),
  /** One that a later release has added is left out. */
  gaps: v.pipe(v.array(v.fallback(v.nullable(gap), null)), v.transform((all) => all.filter((each) => each !== null))),
});

export type Order = v.InferOutput<typeof orderSchema>;
export type Reply = v.InferOutput<typeof replySchema>;
export type Gap = v.InferOutput<typeof gap>;
/** What was done about one seat. */
export type Step = v.InferOutput<typeof step>;
