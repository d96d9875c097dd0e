// What every start of the program does. It knows no command, so that the build can bundle one alone with it.

import { errorMessage, UserError } from "../../base/os/errors.ts";
import { leaveDeletedFolder } from "../../base/os/paths.ts";
import { FROM_LOGIN } from "../../base/os/self.ts";
import { print, printProblem } from "../../base/os/stdio.ts";
import { parseArguments } from "./arguments.ts";
import type { Listing } from "./command.ts";
import { commandHelp } from "./help.ts";

const EXIT_BROKEN_PIPE = 141;

/** Does the program's work and gives its exit status. Every error ends here as one line. */
export async function runProgram(work: () => Promise<number>): Promise<number> {
  try {
    leaveDeletedFolder();
    if (Deno.env.has(FROM_LOGIN)) await (await import("../../actions/login-environment.ts")).adoptLoginEnvironment();
    return await work();
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) return EXIT_BROKEN_PIPE;
    await printProblem(errorMessage(error));
    if (Deno.env.get("AGENT_STREAM_DEBUG")) console.error(error);
    return error instanceof UserError ? error.exitCode : 1;
  }
}

/** Runs one command with its arguments, or prints its help. */
export async function runCommand(name: string, listing: Listing, args: readonly string[]): Promise<number> {
  const { command } = await listing.load();
  const invocation = parseArguments(name, command, args);
  if (invocation !== "help") return await command.run(invocation);
  await print(commandHelp(name, listing.summary, command));
  return 0;
}
