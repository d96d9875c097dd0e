import { expandHome } from "../../../store/config/folders.ts";
import { DisplayReader } from "../../../model/activity/line-reader.ts";
import { type Command, defineCommand } from "../command.ts";
import { Utf8Normaliser } from "../../../base/json/encoding.ts";
import { readState } from "../../../store/record/status-files.ts";
import type { RunState } from "../../../model/state/run-state.ts";
import { currentFolder, resolve } from "../../../base/os/paths.ts";
import { readStdin } from "../../../base/os/stdio.ts";
import { LivePane } from "../../pane/live-pane.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: {},
  details: "With the variable `run` set to a record's folder, that run's state feeds the status cards and the footer.",
  examples: ["agent-stream render claude-json < events.jsonl | agent-stream present"],
  async run() {
    const record = Deno.env.get("run");
    const dir = record ? resolve(expandHome(record)) : null;
    const state = dir === null ? undefined : (): RunState | null => readState(dir).state;
    const pane = new LivePane({ dir, projectDir: state?.()?.project.dir ?? currentFolder(), state });
    pane.closeOnSignals();
    const utf8 = new Utf8Normaliser();
    const reader = new DisplayReader();
    try {
      for await (const bytes of readStdin()) await pane.show(reader.push(utf8.push(bytes)));
      await pane.show(reader.end());
    } finally {
      await pane.close();
    }
    return 0;
  },
});
