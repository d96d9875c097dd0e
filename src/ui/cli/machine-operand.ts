import { isRecord } from "../../store/record/layout.ts";

export const BOARD_OPTION = {
  board: { value: "FILE", help: "The board file in which to look up the machine of a MACHINE:RUN" },
} as const;

/** The two parts of `MACHINE:RUN`; null for a run on this computer. */
export function splitMachine(wanted: string): { machine: string; run: string } | null {
  const match = /^([\w.-]{1,24}):(.+)$/s.exec(wanted);
  return match && !isRecord(wanted) ? { machine: match[1]!, run: match[2]! } : null;
}
