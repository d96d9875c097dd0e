import { fold } from "../base/text/clean.ts";
import { handleOf, type RunEntry } from "./entry.ts";
import { MAX_FILE_BYTES } from "../store/record/layout.ts";
import { type Asked, parseAsked } from "../model/state/requests.ts";
import { shellWord } from "../base/os/programs.ts";

/** The requests of a run that wait for a person, in full, oldest first. */
export async function openRequests({ machine, sighting, state, open }: RunEntry): Promise<Asked[]> {
  if (!open || !sighting || !state?.requests.length) return [];
  const part = await machine.read(sighting.dir, "requests", 0, MAX_FILE_BYTES).catch(() => null);
  return parseAsked(part && new TextDecoder().decode(part.bytes)).filter(({ how }) => how === null);
}

/** The command that answers this request and no other. */
export function answerCommand(run: RunEntry | string, { id, kind }: Pick<Asked, "id" | "kind">): string {
  const handle = shellWord(fold(typeof run === "string" ? run : handleOf(run), 1000));
  return `agent-stream answer ${handle} --request ${id} ${kind === "input" ? '"YOUR ANSWER"' : "allow"}`;
}

/** The command that leads to an interactive seat's window, on its own machine; null for any other run. */
export function attachCommand({ name, sighting }: RunEntry): string | null {
  return name !== null && sighting?.pulse?.beat.stand_in?.seat
    ? `agent-stream fleet attach ${shellWord(fold(name, 200))}`
    : null;
}
