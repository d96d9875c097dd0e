import { parseArguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import { commandHelp, type HelpGroup, overview } from "../help.ts";
import { didYouMean, errorMessage, quoted, UserError } from "../../../base/os/errors.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { VERSION } from "../../../base/os/self.ts";
import { COMMAND_GROUPS, COMMANDS, PUBLIC_COMMANDS } from "./registry.ts";

const EXIT_BROKEN_PIPE = 141;

/** Runs the command line and gives its exit status. Every error ends here as one line. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    return await dispatch(args);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) return EXIT_BROKEN_PIPE;
    await printProblem(errorMessage(error));
    if (Deno.env.get("AGENT_STREAM_DEBUG")) console.error(error);
    return error instanceof UserError ? error.exitCode : 1;
  }
}

async function dispatch([name = "help", ...args]: readonly string[]): Promise<number> {
  if (["--version", "-V", "version"].includes(name)) await print(`agent-stream ${VERSION}\n`);
  else if (["help", "--help", "-h"].includes(name)) {
    const topic = args[0]?.startsWith("-") ? undefined : args[0];
    await print(topic === undefined ? overview(await helpGroups()) : commandHelp(topic, await load(topic)));
  } else {
    const command = await load(name);
    const invocation = parseArguments(name, command, args);
    if (invocation !== "help") return await command.run(invocation);
    await print(commandHelp(name, command));
  }
  return 0;
}

async function load(name: string): Promise<Command> {
  const loader = COMMANDS.get(name);
  if (loader) return (await loader()).command;
  const hint = didYouMean(name, [...PUBLIC_COMMANDS.keys()]);
  throw new UserError(`unknown command ${quoted(name)}.${hint} \`agent-stream help\` lists them all.`);
}

function helpGroups(): Promise<HelpGroup[]> {
  return Promise.all(
    Object.entries(COMMAND_GROUPS).map(async ([title, loaders]) => ({
      title,
      commands: await Promise.all(
        Object.keys(loaders).map(async (name) => [name, await load(name)] as [string, Command]),
      ),
    })),
  );
}
