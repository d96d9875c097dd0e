import { formatDuration, plural } from "../../../base/text/units.ts";
import { salvageUserConfig } from "../../../store/config/user-config.ts";
import { type Channel, CHANNELS, isSenderAtWork, lastDelivery, pushPaths, readPush } from "../../../store/outbox.ts";
import { failure, type Finding, note, ok } from "./finding.ts";

const TRY_IT = "`agent-stream notify --test` tries it now.";
/** A sender takes a moment to start. */
const GRACE_MS = 10_000;

/** Whether this machine's pushes arrive. */
export function checkPushes(): Finding[] {
  const { config } = salvageUserConfig();
  return CHANNELS.filter((channel) => config[channel]).map(checkChannel);
}

function checkChannel(channel: Channel): Finding {
  const ago = (ms: number): string => `${formatDuration(Math.max(0, Date.now() - ms) / 1000)} ago`;
  const saved = pushPaths().flatMap((path) => readPush(path) ?? []).filter((push) => push.channel === channel);
  const waiting = saved.filter(({ arrived }) => !arrived).length;
  const last = lastDelivery(channel);
  const lost = last?.lost && `"${last.lost.headline}", of ${ago(last.lost.at_ms)}, never arrived`;
  if (saved.some(({ at_ms }) => Date.now() - at_ms > GRACE_MS) && !isSenderAtWork()) {
    const text = `nothing is looking after ${plural(saved.length, "push", "pushes")}`;
    return failure(channel, text, "`agent-stream notify` takes them up again.");
  }
  if (last?.problem) {
    const rest = waiting > 0 ? `${plural(waiting, "push waits", "pushes wait")} to be tried again` : lost;
    return failure(channel, `a push failed ${ago(last.at_ms)}: ${last.problem}${rest ? `; ${rest}` : ""}`, TRY_IT);
  }
  if (!last) return note(channel, "no push has been sent yet", TRY_IT);
  const text = `the last push arrived ${ago(last.at_ms)}`;
  return lost ? note(channel, `${text}, but ${lost}`, "`agent-stream notify --test` clears this.") : ok(channel, text);
}
