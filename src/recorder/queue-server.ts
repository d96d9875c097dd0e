// Starts the process that serves the queue. A second one finds the first's lock and leaves, so anyone may ask.
import { spawnSelf } from "../base/os/self.ts";
import { pollUntil, settlesWithin } from "../base/os/time.ts";
import { mayHaveWaitingTasks, readQueue } from "../store/queue/queue-files.ts";
import { serverLives } from "../store/queue/server-status.ts";
import { homeFolder } from "../store/record/layout.ts";

const START_PATIENCE_MS = 30_000;
const CHECK_EVERY_MS = 1000;

/** Resolves to whether the queue has a server. */
export async function startQueueServer(): Promise<boolean> {
  if (serverLives()) return true;
  const environment = { ...Deno.env.toObject(), AGENT_STREAM_HOME: homeFolder() };
  const server = spawnSelf(["queue-server"], "null", "/", environment);
  let hasLeft = false;
  server.status.then(() => hasLeft = true);
  server.unref();
  await pollUntil(() => hasLeft || serverLives(), START_PATIENCE_MS);
  return serverLives();
}

/** Replaces a server that has died, if it left anything to do. */
export async function reviveQueueServer(): Promise<void> {
  try {
    if (!serverLives() && (mayHaveWaitingTasks() || readQueue().slots.length > 0)) await startQueueServer();
  } catch {
    // The waiting tasks show that nothing serves them.
  }
}

/** Has a queued run's recorder do that until the run has ended. */
export async function keepQueueServed(ended: Promise<unknown>): Promise<void> {
  for (let isOver = false; !isOver;) {
    isOver = await settlesWithin(CHECK_EVERY_MS, ended);
    await reviveQueueServer();
  }
}
