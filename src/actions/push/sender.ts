// The process that sends pushes. It lives only while one waits to arrive or to be answered.
import { removeQuietly } from "../../base/os/files.ts";
import { sleep } from "../../base/os/time.ts";
import { UNSAVED_PUSH } from "../../recorder/notify/start-sender.ts";
import { lockOutbox, parsePush, pushPaths, readPush } from "../../store/outbox.ts";
import { Delivery } from "./delivery.ts";
import { Taps } from "./taps.ts";

const LOOK_EVERY_MS = 250;

export async function sendPushes(): Promise<void> {
  const taps = new Taps();
  const unsaved = parsePush(Deno.env.get(UNSAVED_PUSH) ?? null);
  if (unsaved) return await new Delivery(unsaved, taps).carryOut();
  // A path stays here even if its file cannot be deleted, so that it is not sent for ever.
  const taken = new Set<string>();
  const fresh = (): string[] => pushPaths().filter((path) => !taken.has(path));
  // Whoever saved a push just before the lock was let go has left it to this process.
  for (let refusals = 0; refusals < 3 && fresh().length > 0;) {
    using held = lockOutbox();
    if (!held) {
      // It may be held only to see whether it is free.
      refusals++;
      await sleep(LOOK_EVERY_MS);
      continue;
    }
    let underWay = 0;
    do {
      for (const path of fresh()) {
        taken.add(path);
        const push = readPush(path);
        if (!push) {
          removeQuietly(path);
          continue;
        }
        underWay++;
        void new Delivery(push, taps).carryOut().catch(() => {}).finally(() => underWay--);
      }
      await sleep(LOOK_EVERY_MS);
    } while (underWay > 0);
  }
}
