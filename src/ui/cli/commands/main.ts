import { runCommand, runProgram } from "../program.ts";
import type { Listing } from "../command.ts";
import { overview } from "../help.ts";
import { didYouMean, quoted, UserError } from "../../../base/os/errors.ts";
import { print } from "../../../base/os/stdio.ts";
import { VERSION } from "../../../base/os/self.ts";
import { COMMAND_GROUPS, COMMANDS, PUBLIC_COMMANDS } from "./registry.ts";

/** Runs the command line and gives its exit status. */
export function main(args: readonly string[]): Promise<number> {
  return runProgram(() => dispatch(args));
}

async function dispatch([name = "help", ...args]: readonly string[]): Promise<number> {
  if (["--version", "-V", "version"].includes(name)) await print(`agent-stream ${VERSION}\n`);
  else if (["help", "--help", "-h"].includes(name)) {
    const topic = args[0]?.startsWith("-") ? undefined : args[0];
    if (topic !== undefined) return await runCommand(topic, find(topic), ["--help"]);
    await print(overview(COMMAND_GROUPS));
  } else return await runCommand(name, find(name), args);
  return 0;
}

function find(name: string): Listing {
  const listing = COMMANDS.get(name);
  if (listing) return listing;
  const hint = didYouMean(name, [...PUBLIC_COMMANDS.keys()]);
  throw new UserError(`unknown command ${quoted(name)}.${hint} \`agent-stream help\` lists them all.`);
}
