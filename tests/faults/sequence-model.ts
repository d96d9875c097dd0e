/** What the sequence test knows to be true, from what it did and what the stand-in logged. */
import { SEAT, type Start } from "./sequence-world.ts";

/** `killed` is a killed worker, and `crashed` a killed recorder. */
export type Phase = "blocked" | "working" | "done" | "failed" | "killed" | "cancelled" | "crashed";

export interface Run extends Start {
  name: string;
  phase: Phase;
  /** A worker outlives a killed recorder. */
  workerAlive: boolean;
  /** False once its record has been deleted or pruned. */
  recorded: boolean;
  asks: boolean;
  /** The answers that its agent should have had. */
  answers: string[];
  /** The id of the first run of its conversation. */
  conversation: string;
  /** The phase in which `explain` was last asked about it. */
  explained?: Phase;
}

export interface Model {
  /** Oldest first. */
  runs: Run[];
}

export function isOpen({ phase }: Run): boolean {
  return phase === "blocked" || phase === "working";
}

export function trueHealth({ phase }: Run): string {
  return phase === "killed" ? "failed" : phase;
}

/** The runs of the seat's own task, without those that `send` began. */
function seatRuns({ runs }: Model): Run[] {
  return runs.filter(({ name, id, conversation }) => name === SEAT && conversation === id);
}

/** Why `fleet up` must not start the seat now, if it must not. */
export function whySeatStays(model: Model, tick: boolean): string | null {
  const own = seatRuns(model);
  if (own.some(({ phase }) => phase === "done" || phase === "failed")) return "it had come to its own end";
  if (own.some(isOpen)) return "it was still running";
  const last = model.runs.findLast(({ name }) => name === SEAT);
  return tick && last?.phase === "cancelled" && last.recorded ? "a person had stopped it" : null;
}

/** Whether `fleet up` has to start the seat. After more than one run it may be backing off, so either is right. */
export function seatIsDue(model: Model, tick: boolean): boolean {
  const runs = model.runs.filter(({ name }) => name === SEAT);
  return runs.length <= 1 && runs.every(({ recorded }) => recorded) && whySeatStays(model, tick) === null;
}
