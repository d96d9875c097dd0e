import { BoardFleet } from "../../../actions/fleet/board-fleet.ts";
import { findGaps } from "../../../actions/fleet/gaps.ts";
import { quoted, UserError } from "../../../base/os/errors.ts";
import { commandsWithFiles } from "../../../monitor/advice.ts";
import type { Board } from "../../../monitor/board.ts";
import { describeGap, describeUnplaced, fleetNotices, THIS_MACHINE } from "../../cards/fleet-notices.ts";
import { failure, type Finding, note, ok } from "./finding.ts";

/** Whether the roster's seats would be looked after, on every machine. */
export async function checkFleet(board: Board): Promise<Finding[]> {
  let fleet: BoardFleet;
  try {
    fleet = new BoardFleet(board);
  } catch (error) {
    // `checkFiles` has told of a roster that is missing or broken.
    if (!(error instanceof UserError)) throw error;
    return (await findGaps([])).map((gap) => describeGap(gap, THIS_MACHINE)).map((each) =>
      note(each.subject, each.text, each.fix)
    );
  }
  const results = await Promise.all(fleet.ask("status", fleet.select([], true)));
  const unplaced = fleet.unplaced(results);
  // With no other machine on the board, the roster may be shared with some that this one need not know.
  const isAlone = fleet.machines.length === 1;
  const strangers = [...new Set(unplaced.map(({ machine }) => quoted(machine!)))].join(", ");
  const findings = [
    ...results.flatMap(({ machine, trouble }) => {
      if (!trouble || fleet.tiedTo(machine).length === 0) return [];
      return failure(
        "seats",
        `${machine}: ${commandsWithFiles(trouble.message, { boardFile: board.boardFile })}`,
        "Its seats cannot be run from here until that is mended.",
      );
    }),
    ...isAlone && strangers ? [note("seats", `the seats of ${strangers} are left to those machines`)] : [],
    ...(isAlone ? [] : unplaced).map((entry) => describeUnplaced(entry, board.path, results))
      .map(({ subject, text, fix }) => failure(subject, text, fix)),
    ...fleetNotices(results).map(({ subject, text, fix }) =>
      note(subject, text, commandsWithFiles(fix, { boardFile: board.boardFile }))
    ),
  ];
  return findings.length > 0 ? findings : [ok("seats", "nothing is missing on the machines that reported")];
}
