// Finds the last shell command that an agent ran, and whether it failed. It goes by lines, so old records have one too.

import type { Activity } from "../activity/activity.ts";
import { isErrorOfTool, readFacts } from "../activity/facts.ts";
import { truncate } from "../../base/text/sanitise.ts";

const MAX_OPEN = 256;
/** Our own `setup` and `verify` are not among them. */
const SHELL_TOOL = /^(bash|powershell|shell|execute|exec_command|run_(shell|terminal)_command)$/i;
/** Commands that only look, or tidy up, so that their status says nothing of the work. ACP titles are capitalised. */
const INCIDENTAL = new RegExp(
  "^([ef]?grep|rg|ag|find|fd|ls|cat|head|tail|wc|sort|uniq|nl|sed -n|stat|file|tree|pwd|cd|echo|true|test|\\[\\[?|" +
    "which|type|command -v|diff|cmp|ps|pgrep|p?kill|lsof|Read|Search|List|" +
    "git( -C \\S+| --no-pager)* (grep|diff|status|log|show|ls-files|check-ignore|rev-parse|config))( |$)",
);
const QUOTED = /'[^']*('|$)|"(\\.|[^"\\])*("|$)|\\.|\d?>&\d/g;
const EXIT_STATUS = /^exit(?: code)? \d+/i;
/** All that a search with no match leaves. */
const SILENT_ONE = /^(exit( code)? 1|(\(no output\) )?Command exited with code:? 1|failed)\W*$/i;
/** Without an exit status, these words mean that the command was never run. */
const NOT_RUN =
  /permission|approv|declined|denied|not allowed|rejected|refused|blocked|a rule|tool_use_error|^Tool .* not found/i;

/** Follows a headless run's lines. */
export class LastCommand {
  /** The last command that counts, if it failed. */
  failed: string | null = null;
  #open: { tool: string; command: string }[] = [];
  #justDenied = false;

  push(activity: Activity): void {
    switch (activity.kind) {
      case "tool":
        this.#justDenied = false;
        if (!SHELL_TOOL.test(activity.name)) return;
        this.#open = [...this.#open.slice(1 - MAX_OPEN), { tool: activity.name, command: truncate(activity.arg, 120) }];
        return;
      case "answered":
        this.#justDenied ||= activity.how === "deny";
        return;
      case "done": {
        const call = this.#close((tool) => tool === activity.name);
        if (call && !findIncidental(call.command).every(Boolean)) this.failed = null;
        return;
      }
      case "error": {
        const call = this.#close((tool) => isErrorOfTool(activity.text, tool));
        if (call && this.#counts(call.command, activity.text.slice(call.tool.length + 2))) this.failed = call.command;
        return;
      }
      case "warn":
        this.#close((tool) => tool === readFacts(activity).interrupted);
    }
  }

  #counts(command: string, error: string): boolean {
    if (!EXIT_STATUS.test(error) && (this.#justDenied || NOT_RUN.test(error))) return false;
    const parts = findIncidental(command);
    // A line may hold only the start of a command, or a title in its place, and what is not shown may be a search.
    const mayEndInSearch = parts.at(-1) || /^[A-Z][a-z]+ |(\.\.\.|…)$/.test(command);
    return !parts.every(Boolean) && !(mayEndInSearch && SILENT_ONE.test(error));
  }

  #close(isMeant: (tool: string) => boolean): { tool: string; command: string } | undefined {
    const at = this.#open.findIndex(({ tool }) => isMeant(tool));
    return at < 0 ? undefined : this.#open.splice(at, 1)[0];
  }
}

/** For each simple command of a command line, whether it is incidental. */
function findIncidental(line: string): boolean[] {
  return line.replace(QUOTED, "_").split(/[;&|]+(?=\s*\S)/)
    .map((part) => INCIDENTAL.test(part.trim().replace(/^([(!]\s*|\w+=\S* +|xargs( -\S+)* +)+/, "")));
}
