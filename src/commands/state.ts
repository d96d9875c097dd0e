import { inertJson } from "../activity/clean.ts";
import { type Command, defineCommand } from "../cli/command.ts";
import { isObject, tryParse } from "../json/narrow.ts";
import { MAX_FILE_BYTES, pathOf } from "../record/layout.ts";
import { locateRun } from "../record/locate.ts";
import { rebuildState } from "../record/rebuild.ts";
import { readRegularFile } from "../system/files.ts";
import { complain, print } from "../system/stdio.ts";

export const command: Command = defineCommand({
  summary: "Print a run's state as JSON",
  usage: "RUN",
  operands: [1, 1],
  options: { rebuild: { help: "Derive the state from the rest of the record, which is left untouched" } },
  examples: ["agent-stream state last | jq .outcome"],
  async run({ flags, operands: [run] }) {
    const dir = locateRun(run!);
    const text = flags.rebuild ? null : readRegularFile(pathOf(dir, "state"), MAX_FILE_BYTES).text;
    const saved = tryParse(text ?? "");
    if (text?.trim() && !isObject(saved)) {
      await complain("state.json is damaged, so this state is rebuilt from the record.");
    }
    await print(`${inertJson(isObject(saved) ? saved : rebuildState(dir))}\n`);
    return 0;
  },
});
