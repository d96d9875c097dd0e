import { inertJson } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";
import { isObject, isTooDeep, tryParse } from "../../../base/json/narrow.ts";
import { MAX_FILE_BYTES, recordPath } from "../../../store/record/layout.ts";
import { locateRun } from "../../../store/record/locate.ts";
import type { RunState } from "../../../model/state/run-state.ts";
import { UserError } from "../../../base/os/errors.ts";
import { readRegularFile } from "../../../base/os/files.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { BOARD_OPTION, openRun, splitMachine, withMachine } from "../run-operand.ts";

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: {
    ...BOARD_OPTION,
    rebuild: { help: "Derive the state from the rest of the record, which is left untouched" },
  },
  examples: ["agent-stream state last | jq .outcome"],
  async run({ flags, operands: [typed] }) {
    const run = await withMachine(typed!, flags.board);
    if (splitMachine(run)) return await printRemote(run, flags.board, flags.rebuild === true);
    const dir = locateRun(run);
    const text = flags.rebuild ? null : readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text;
    const saved = tryParse(text ?? "");
    if (text?.trim() && !isPrintable(saved)) {
      await printProblem("state.json is damaged, so this state is rebuilt from the record.");
    }
    await print(`${inertJson(isPrintable(saved) ? saved : await rebuilt(dir))}\n`);
    return 0;
  },
});

async function rebuilt(dir: string): Promise<RunState> {
  return (await import("../../../store/record/rebuild.ts")).rebuildState(dir);
}

function isPrintable(state: unknown): boolean {
  return isObject(state) && !isTooDeep(state);
}

async function printRemote(wanted: string, boardFile: string | undefined, rebuild: boolean): Promise<number> {
  await using run = await openRun(wanted, boardFile);
  let state = rebuild ? undefined : tryParse(await run.text("state") ?? "");
  if (!isPrintable(state)) {
    // Rebuilding reads the whole record, so it is done where the record is.
    const result = await run.machine.remote?.run(["state", "--rebuild", run.dir]);
    state = result ? tryParse(result.stdout) : await rebuilt(run.dir);
    if (!isPrintable(state)) {
      throw new UserError(`${run.machine.name}: ${result?.stderr || "the state could not be rebuilt."}`, 1);
    }
  }
  await print(`${inertJson(state)}\n`);
  return 0;
}
