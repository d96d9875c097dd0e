import { runCommand, runProgram } from "../program.ts";
import type { Command } from "../command.ts";
import { commandHelp, type HelpGroup, overview } from "../help.ts";
import { didYouMean, quoted, UserError } from "../../../base/os/errors.ts";
import { print } from "../../../base/os/stdio.ts";
import { FROM_LOGIN, VERSION } from "../../../base/os/self.ts";
import { COMMAND_GROUPS, COMMANDS, PUBLIC_COMMANDS } from "./registry.ts";

/** Runs the command line and gives its exit status. */
export function main(args: readonly string[]): Promise<number> {
  return runProgram(() => dispatch(args));
}

async function dispatch([name = "help", ...args]: readonly string[]): Promise<number> {
  if (Deno.env.has(FROM_LOGIN)) await (await import("../../../actions/login-environment.ts")).adoptLoginEnvironment();
  if (["--version", "-V", "version"].includes(name)) await print(`agent-stream ${VERSION}\n`);
  else if (["help", "--help", "-h"].includes(name)) {
    const topic = args[0]?.startsWith("-") ? undefined : args[0];
    await print(topic === undefined ? overview(await helpGroups()) : commandHelp(topic, await load(topic)));
  } else return await runCommand(name, await load(name), args);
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
