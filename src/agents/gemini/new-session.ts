import { shellWord } from "../../base/os/programs.ts";

const EXIT_BAD_INPUT = 42;
const TASK_FLAG = /^(-i|--prompt-interactive)$/;
const JOINED_TASK = /^(-i|--prompt-interactive)=/;

/**
 * The command that starts Gemini in a session of our choosing. Gemini restarts itself with the same arguments, as after
 * a change of settings or a login, and then refuses an id that has a file by now. A shell takes the session up again.
 */
export function withNewSession(command: readonly string[], session: string): string[] {
  const withoutTask = command.filter((word, at) =>
    !TASK_FLAG.test(word) && !TASK_FLAG.test(command[at - 1] ?? "") && !JOINED_TASK.test(word)
  );
  const files = `"\${GEMINI_CLI_HOME:-$HOME}"/.gemini/tmp/*/chats/session-*-${session.slice(0, 8)}.jsonl`;
  const resume = [...withoutTask, "--resume", session].map(shellWord).join(" ");
  // With a trap, Ctrl-C is left to Gemini.
  const script = `trap : INT; "$@"; status=$?; set -- ${files}; ` +
    `[ $status = ${EXIT_BAD_INPUT} ] && [ -e "$1" ] && exec ${resume}; exit $status`;
  return ["/bin/sh", "-c", script, "sh", ...command, "--session-id", session];
}
