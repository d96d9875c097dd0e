import { truncateLine } from "../../base/text/sanitise.ts";
import { type Health, isAlarm } from "../../model/health/health.ts";
import type { LoggedRequest } from "../../model/state/requests.ts";
import type { Push } from "../../store/outbox.ts";
import type { NtfyButton, NtfyMessage } from "./ntfy.ts";
import type { RedactedPush } from "./redact-push.ts";

/** On its way to a phone, a message is cut to 4,000 bytes with its title, its buttons and what the server adds. */
const MAX_BYTES = 3600;
/** A phone shows about so many lines until the message is opened. */
const LINES_IN_VIEW = 4;

/** ntfy shows these as emoji. */
const TAGS: Partial<Record<Health, string>> = {
  blocked: "raised_hand",
  crashed: "boom",
  stalled: "hourglass",
  offline: "electric_plug",
  failed: "x",
  unconfirmed: "grey_question",
};

type Buttons = NonNullable<Push["buttons"]>;

export function plainMessage({ id, event, headline, reason, health, link }: Push): NtfyMessage {
  const tag = TAGS[health];
  return {
    // A board and the run's own machine may both see a crash, and a board writes no note there.
    sequence_id: health === "crashed" && event ? event.replace(/[^\w-]/g, "_").slice(-64) : id,
    title: headline,
    message: truncateLine(reason, 600),
    priority: isAlarm(health) ? 4 : 3,
    tags: tag ? [tag] : [],
    ...link && { click: link },
  };
}

/** A secret for each button, so that whoever has seen Deny posted cannot post Allow. */
export function newButtons(): Buttons {
  return { allow: crypto.randomUUID(), deny: crypto.randomUUID() };
}

/** The request with its buttons. Allow is there only under the whole of a request for permission. */
export function askingMessage(
  { push, lines, isWhole }: RedactedPush,
  kind: LoggedRequest["kind"],
  buttons: Buttons,
  answersUrl: string,
): NtfyMessage {
  const button = (label: string, body: string | null): NtfyButton[] =>
    body === null ? [] : [{ action: "http", label, url: answersUrl, body, clear: true }];
  const detail = lines.join("\n");
  const isQuestion = kind === "input";
  const count = lines.length > LINES_IN_VIEW ? `${lines.length} lines. Open this to read them all.\n` : "";
  const whole = {
    ...plainMessage(push),
    message: `${
      isWhole || isQuestion ? "" : "A secret was taken out of this, so there is no Allow.\n"
    }${count}${detail}`,
    actions: [...button("Allow", isQuestion || !isWhole ? null : buttons.allow), ...button("Deny", buttons.deny)],
  };
  if (detail !== "" && new TextEncoder().encode(JSON.stringify(whole)).length <= MAX_BYTES) return whole;
  const why = isQuestion ? "It cannot be shown whole here." : "It cannot be shown whole here, so there is no Allow.";
  return { ...whole, message: `${truncateLine(push.reason, 400)}\n${why}`, actions: button("Deny", buttons.deny) };
}
