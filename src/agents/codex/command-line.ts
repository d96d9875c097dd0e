// The command line of full-screen Codex.

const PROGRAM = /(^|\/)codex(\.js|-(aarch64|x86_64)-[\w-]+)?$/;
const TAKES_VALUE =
  /^(-[cimpsCa]|--(config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval))$/;
/** The subcommands that hold no conversation of their own in the terminal. */
const OTHER_SUBCOMMAND =
  /^(agents|e|exec|exec-server|review|login|logout|mcp|mcp-server|plugin|app|app-server|remote-control|completion|update|doctor|sandbox|debug|queue|archive|unarchive|delete|migrate-[\w-]+|features|apply|cloud|help)$/;
const CHOOSES_SERVER = /^--(no-daemon|remote|cloud)(=|$)/;
const CHOOSES_SESSION = /^--(last|all|include-non-interactive|worktree)$/;

/** Whether a command line is Codex's terminal program, or the launcher of it. */
export function isTerminalProgram(words: readonly string[]): boolean {
  const parts = split(words);
  return parts !== null && !OTHER_SUBCOMMAND.test(parts.operands[0] ?? "");
}

/**
 * A seat's command. By default a shared server runs the session, which would then have that server's environment and
 * work on after the seat was stopped. `resume` takes the place of any session or task that the command names.
 */
export function seatCommand(command: readonly string[], resume: string | null): string[] {
  const parts = split(command);
  if (!parts) return [...command];
  const { program, flags } = parts;
  const ownProcess = flags.some((flag) => CHOOSES_SERVER.test(flag)) ? [] : ["--no-daemon"];
  if (resume === null) return [...program, ...ownProcess, ...command.slice(program.length)];
  return [...program, "resume", resume, ...ownProcess, ...flags.filter((flag) => !CHOOSES_SESSION.test(flag))];
}

function split(words: readonly string[]): { program: string[]; flags: string[]; operands: string[] } | null {
  const start = PROGRAM.test(words[0] ?? "")
    ? 1
    : /(^|\/)(node|bun)$/.test(words[0] ?? "") && PROGRAM.test(words[1] ?? "")
    ? 2
    : 0;
  if (start === 0) return null;
  const flags: string[] = [];
  const operands: string[] = [];
  for (let at = start; at < words.length && words[at] !== "--"; at++) {
    const word = words[at]!;
    if (TAKES_VALUE.test(word)) flags.push(...words.slice(at, ++at + 1));
    else (word.startsWith("-") ? flags : operands).push(word);
  }
  return { program: words.slice(0, start), flags, operands };
}
