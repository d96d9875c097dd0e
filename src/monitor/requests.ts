import { truncateLine } from "../base/text/sanitise.ts";
import { type RunEntry, runHandle } from "./entry.ts";
import { MAX_FILE_BYTES } from "../store/record/layout.ts";
import { type LoggedRequest, parseRequestLog } from "../model/state/requests.ts";
import { shellWord } from "../base/os/programs.ts";

/** The requests of a run that wait for a person, in full, oldest first. */
export async function openRequests({ machine, snapshot, state, open }: RunEntry): Promise<LoggedRequest[]> {
  if (!open || !snapshot || !state?.requests.length) return [];
  const part = await machine.read(snapshot.dir, "requests", 0, MAX_FILE_BYTES).catch(() => null);
  return parseRequestLog(part && new TextDecoder().decode(part.bytes)).filter(({ how }) => how === null);
}

/** The command that answers this request and no other. */
export function answerCommand(run: RunEntry | string, { id, kind }: Pick<LoggedRequest, "id" | "kind">): string {
  const handle = shellWord(truncateLine(typeof run === "string" ? run : runHandle(run), 1000));
  return `agent-stream answer ${handle} --request ${id} ${kind === "input" ? '"YOUR ANSWER"' : "allow"}`;
}

/** The command that leads to an interactive seat's window, on its own machine; null for any other run. */
export function attachCommand({ name, snapshot }: RunEntry): string | null {
  return name !== null && snapshot?.heartbeat?.beat.stand_in?.seat
    ? `agent-stream fleet attach ${shellWord(truncateLine(name, 200))}`
    : null;
}
