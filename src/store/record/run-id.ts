import { timestamp } from "../../model/state/run-state.ts";

/** An id that sorts by time. */
export function newRunId(now: number): string {
  return `${timestamp(now).replace(/[-:Z]/g, "").replace("T", "-")}-${crypto.randomUUID().slice(0, 8)}`;
}
