import { hookLine } from "../interactive/hook-line.ts";

/**
 * The session file tells the story. The first three hooks say which session that is, and the file has an entry for a
 * stop or a form only when some hook listens for it.
 */
const EVENTS = ["sessionStart", "userPromptSubmitted", "sessionEnd", "agentStop", "notification"];

/** The text of a Copilot hooks file that runs this command. */
export function hooksFile(hook: readonly string[]): string {
  const handlers = [{ type: "command", bash: hookLine(hook), timeoutSec: 5 }];
  const hooks = Object.fromEntries(EVENTS.map((event) => [event, handlers]));
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
}
