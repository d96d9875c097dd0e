import { truncateLine } from "../base/text/sanitise.ts";
import { type RunEntry, runHandle, shortHandle } from "./entry.ts";
import { MAX_FILE_BYTES } from "../store/record/layout.ts";
import { type LoggedRequest, parseRequestLog } from "../model/state/requests.ts";
import { shellWord } from "../base/os/programs.ts";

/** The requests of a run that wait for a person, in full, oldest first. */
export async function openRequests({ machine, snapshot, state, open }: RunEntry): Promise<LoggedRequest[]> {
  if (!open || !snapshot || !state?.requests.length) return [];
  const part = await machine.read(snapshot.dir, "requests", 0, MAX_FILE_BYTES).catch(() => null);
  return parseRequestLog(part && new TextDecoder().decode(part.bytes)).filter(({ how }) => how === null);
}

/** Whether a request can be answered only at the agent's own keyboard. */
export function isTerminalOnly({ state }: RunEntry, request: { id: string }): boolean {
  return state?.requests.find(({ id }) => id === request.id)?.terminal_only === true;
}

/** The arguments that mean this run to a command, quoted for a shell. */
export function runArguments(run: RunEntry | string): string {
  const word = (text: string): string => shellWord(truncateLine(text, 1000));
  if (typeof run === "string") return word(run);
  const { boardFile } = run.machine;
  return word(runHandle(run)) + (boardFile === undefined ? "" : ` --board ${word(boardFile)}`);
}

/** A run as one shell word, by its short id, which unlike a name never comes to mean another run. */
export function shortRunWord(run: RunEntry): string {
  const handle = shortHandle(run);
  return runArguments(handle.startsWith("-") ? run.snapshot!.dir : handle);
}

/** The command that answers this request and no other. */
export function answerCommand(run: RunEntry | string, { id, kind }: Pick<LoggedRequest, "id" | "kind">): string {
  return `agent-stream answer ${runArguments(run)} --request ${id} ${kind === "input" ? '"YOUR ANSWER"' : "allow"}`;
}

/** The command that leads to an interactive agent's tmux window; null for a run that has none. */
export function attachCommand(run: RunEntry): string | null {
  const standIn = run.snapshot?.heartbeat?.beat.stand_in;
  return standIn?.seat || standIn?.can?.includes("attach") ? `agent-stream attach ${runArguments(run)}` : null;
}
