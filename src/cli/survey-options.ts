import type { Overview, Supplement } from "../machines/entry.ts";
import { LocalMachine } from "../machines/local-machine.ts";
import { Survey } from "../machines/survey.ts";
import { runsFolder } from "../record/layout.ts";
import { quoted, UserError } from "../system/errors.ts";
import { complain } from "../system/stdio.ts";
import { boardFor } from "./run-operand.ts";

/** For commands whose only operand is the FILE of `--board [FILE]`. */
export const SURVEY_OPTIONS = {
  board: { help: "Take in every machine of the board file: FILE, or the default one" },
} as const;

export interface SurveyRequest {
  board?: boolean;
  file?: string;
  keepsJson?: boolean;
  /** Given this, the rows that have no record are wanted too. */
  supplements?: Supplement[];
}

/** One look at this computer, or at every machine of the board. */
export async function surveyOnce({ board: onBoard, file, keepsJson, supplements }: SurveyRequest): Promise<Overview> {
  if (file !== undefined && !onBoard) {
    throw new UserError(`a file belongs after --board, so ${quoted(file)} is out of place.`);
  }
  const board = onBoard ? await boardFor(file) : null;
  if (board && !board.exists) await complain(board.howToWrite);
  const machines = board?.machines(keepsJson) ?? [new LocalMachine([runsFolder()], { keepsJson })];
  const survey = new Survey(machines, supplements && [...supplements, ...board?.supplements() ?? []]);
  return await survey.once().finally(() => survey.close());
}
