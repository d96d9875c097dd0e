import { type Command, defineCommand, type Listing } from "../command.ts";
import { candidates } from "../completion.ts";
import { printExact } from "../../../base/os/stdio.ts";

const RECENT_RUNS = 200;

/** `commands` is passed in because the table that holds it also loads this file. */
export function completeCommand(commands: ReadonlyMap<string, Listing>): Command {
  return defineCommand({
    usage: "-- WORD...",
    operands: [0, Infinity],
    options: {},
    examples: ["agent-stream complete -- follow rev"],
    async run({ operands: words }) {
      const typed = words.pop() ?? "";
      const [name, ...before] = words;
      const command = (await commands.get(name ?? "")?.load())?.command;
      const namesCommand = name === undefined || (name === "help" && before.length === 0);
      const found = command
        ? await candidates(command, before, typed, () => runHandles(typed))
        : namesCommand
        ? [...commands.keys(), "help"]
        : [];
      // These land on a command line unquoted, and a record's name can be anything.
      await printExact(
        [...new Set(found)].filter((word) => word.startsWith(typed) && /^[\w.-]+$/.test(word)).map((word) =>
          `${word}\n`
        ).join(""),
      );
      return 0;
    },
  });
}

async function runHandles(typed: string): Promise<string[]> {
  const { RunNames } = await import("../../../store/record/run-names.ts");
  const runs = new RunNames("identity");
  return [...runs.names(typed), "last", ...runs.newestIds(RECENT_RUNS)];
}
