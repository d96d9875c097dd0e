import { TREE_VARIABLE } from "../../base/processes/tree-variable.ts";

const REQUEST_DEADLINE_MS = 500;

/** A Herdr pane, and the socket of the server that shows it. */
export interface HerdrPane {
  socket: string;
  id: string;
}

/**
 * The pane that this run should report to, if any. Its id is taken out of the environment either way: Herdr's own hook
 * in a headless worker would otherwise claim the pane, and Herdr would then ignore everyone else's reports.
 */
export function claimPane(): HerdrPane | null {
  const socket = Deno.env.get("HERDR_SOCKET_PATH");
  const id = Deno.env.get("HERDR_PANE_ID");
  if (Deno.env.get("HERDR_ENV") !== "1" || !socket || !id) return null;
  Deno.env.delete("HERDR_PANE_ID");
  Deno.env.set("AGENT_STREAM_HERDR_PANE", id);
  // A detached run is in no pane, and a nested one is in its parent's.
  return Deno.env.get(TREE_VARIABLE) || Deno.env.get("AGENT_STREAM_PARENT") ? null : { socket, id };
}

/** Sends one request, on a connection of its own. It never rejects, and ignores the answer: `ok` proves nothing. */
export async function tellPane(pane: HerdrPane, method: string, params: object): Promise<void> {
  try {
    const connection = await Deno.connect({ transport: "unix", path: pane.socket });
    const deadline = setTimeout(() => connection.close(), REQUEST_DEADLINE_MS);
    try {
      const request = { id: crypto.randomUUID(), method, params: { pane_id: pane.id, ...params } };
      let unsent = new TextEncoder().encode(`${JSON.stringify(request)}\n`);
      while (unsent.length > 0) unsent = unsent.subarray(await connection.write(unsent));
      await connection.read(new Uint8Array(4096));
    } finally {
      clearTimeout(deadline);
      connection.close();
    }
  } catch {
    // Herdr has gone or is stuck, which is no concern of the run's.
  }
}
