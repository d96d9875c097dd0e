import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { type Command, findOption, type Invocation } from "./command.ts";

/** Reads a command's arguments, or returns "help". A flag's value is the next argument, whatever that looks like. */
export function parseArguments(name: string, command: Command, args: readonly string[]): Invocation | "help" {
  const flags: Record<string, string | string[] | boolean> = {};
  const operands: string[] = [];
  const worker: string[] = [];
  const operandAfter: Record<string, number> = {};
  const seeHelp = `See \`agent-stream help ${name}\`.`;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at]!;
    if (arg === "--") {
      (command.takesWorker ? worker : operands).push(...args.slice(at + 1));
      break;
    }
    if (arg === "-h" || arg === "--help") return "help";
    // No flag has a space in its name, so "- fix the tests" is a task.
    if (!/^-[^\s=]+(=|$)/.test(arg)) {
      operands.push(arg);
      continue;
    }
    const [, flag = "", attached] = /^([^=]+)(?:=(.*))?$/s.exec(arg)!;
    const [key = "", option] = findOption(command, flag) ?? [];
    if (!option) {
      const hint = didYouMean(flag, Object.keys(command.options).map((known) => `--${known}`));
      throw new UserError(`${name} has no option ${quoted(flag)}.${hint} ${seeHelp}`);
    }
    if (option.value === undefined) {
      if (attached !== undefined) throw new UserError(`${flag} takes no value. ${seeHelp}`);
      flags[key] = true;
      if (args[at + 1]?.startsWith("-") === false) operandAfter[key] = operands.length;
      continue;
    }
    const value = attached ?? args[++at];
    if (value === undefined) throw new UserError(`${flag} needs a value: ${flag} ${option.value}. ${seeHelp}`);
    flags[key] = option.repeats ? [...flags[key] as string[] ?? [], value] : value;
  }
  const [fewest, most] = command.operands;
  const usage = `Usage: agent-stream ${name} ${command.usage}`.trimEnd();
  if (operands.length < fewest) throw new UserError(`${name} needs more arguments. ${usage}`);
  if (operands.length > most) throw new UserError(`${name} did not expect ${quoted(operands[most]!)}. ${usage}`);
  return { flags: flags as Invocation["flags"], operands, operandAfter, worker };
}
