import { timestamp } from "../../model/state/run-state.ts";

const GENERATED_ID = /^\d{8}-\d{6}-([\da-f]{8})$/;

/** An id that sorts by time. */
export function newRunId(now: number): string {
  return `${timestamp(now).replace(/[-:Z]/g, "").replace("T", "-")}-${crypto.randomUUID().slice(0, 8)}`;
}

/** The random end of an id that we made, which commands take in its place. Any other id stays whole. */
export function shortId(id: string): string {
  return GENERATED_ID.exec(id)?.[1] ?? id;
}

/** An id that we made belongs to one run, where one that a person chose may be used again. */
export function isGeneratedId(id: string): boolean {
  return GENERATED_ID.test(id);
}
