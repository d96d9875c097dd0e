import { errorMessage } from "../../base/os/errors.ts";
import { settlesWithin, sleep } from "../../base/os/time.ts";
import { sendPush } from "../../recorder/notify/start-sender.ts";
import { isNoted, noteEvent } from "../../store/announced.ts";
import { salvageUserConfig, type UserConfig } from "../../store/config/user-config.ts";
import { isSaved, noteDelivery, type Push, removePush, savePush } from "../../store/outbox.ts";
import { AskingRun, type RequestStatus } from "./asking-run.ts";
import { NotDelivered } from "./http.ts";
import { askingMessage, newButtons, plainMessage } from "./ntfy-message.ts";
import { NtfyTopic } from "./ntfy.ts";
import { redactPush } from "./redact-push.ts";
import type { Taps } from "./taps.ts";
import { postWebhook } from "./webhook.ts";

const LONGEST_PAUSE_MS = 60_000;
/** About an hour. They are counted, since a computer that sleeps has had no chance to try. */
const MAX_TRIES = 65;
const OLDEST_MS = 24 * 3_600_000;

/** Sends one push once, as it is and with no buttons. */
export function sendPlain(push: Push, { ntfy, webhook }: UserConfig): Promise<void> {
  if (push.channel === "ntfy" && ntfy) return new NtfyTopic(ntfy).publish(plainMessage(push));
  if (push.channel === "webhook" && webhook) return postWebhook(webhook, push);
  return Promise.reject(new NotDelivered(`config.json has no usable "${push.channel}"`));
}

/** The life of one push: it is tried until it arrives, and if it has buttons, waits for one of them. */
export class Delivery {
  readonly #push: Push;
  readonly #taps: Taps;
  readonly #run: AskingRun | null;
  readonly #wasSaved: boolean;
  #blindLooks = 0;

  constructor(push: Push, taps: Taps) {
    this.#push = push;
    this.#taps = taps;
    this.#run = push.record && push.request !== null ? new AskingRun(push.record, push.request, push.at_ms) : null;
    this.#wasSaved = isSaved(push);
  }

  async carryOut(): Promise<void> {
    await using run = this.#run;
    try {
      if (!this.#push.arrived) await this.#deliver();
      if (run && this.#push.arrived && this.#push.buttons) await this.#awaitTap(run, this.#push.buttons);
    } finally {
      removePush(this.#push);
    }
    await run?.tellIfCrashed();
  }

  async #deliver(): Promise<void> {
    const push = this.#push;
    for (let tries = 1;; tries++) {
      const status = await this.#requestStatus();
      // Read each time, so that a corrected address rescues what waits.
      const { config, problem } = salvageUserConfig();
      const hasPassed = status.kind === "settled" || (push.while_noted && push.event !== null && !isNoted(push.event));
      if (hasPassed || this.#isWithdrawn() || (!problem && !config[push.channel])) return;
      try {
        await this.#send(config, status);
        return this.#noteArrival();
      } catch (error) {
        const isWorthIt = status.kind === "open" || (tries < MAX_TRIES && Date.now() - push.at_ms < OLDEST_MS);
        const goesOn = error instanceof NotDelivered && error.mayPass && isWorthIt;
        noteDelivery(push.channel, errorMessage(error), goesOn ? undefined : push);
        if (!goesOn) return;
      }
      await sleep(Math.min(1000 * 2 ** (tries - 1), LONGEST_PAUSE_MS));
    }
  }

  /** A push can be quicker than the state that lists its request. */
  async #requestStatus(): Promise<RequestStatus> {
    for (let looks = 1;; looks++) {
      const status = await this.#run?.status() ?? { kind: "unknown" };
      if (status.kind !== "open" || status.listed || looks === 20) return status;
      await sleep(100);
    }
  }

  async #send(config: UserConfig, status: RequestStatus): Promise<void> {
    const push = this.#push;
    const safe = await redactPush(push, status.kind === "open" ? status.request : null);
    if (push.channel !== "ntfy" || !config.ntfy?.answers || status.kind !== "open" || !status.answerable) {
      push.buttons = null;
      return await sendPlain(safe.push, config);
    }
    const topic = new NtfyTopic(config.ntfy);
    const message = askingMessage(safe, status.request.kind, push.buttons ??= newButtons(), topic.answersUrl);
    if (!message.actions?.some(({ body }) => body === push.buttons!.allow)) push.buttons.allow = null;
    this.#save();
    await topic.publish(message);
  }

  #noteArrival(): void {
    const push = this.#push;
    push.arrived = true;
    this.#save();
    noteDelivery(push.channel, null);
    if (push.event !== null && isNoted(push.event)) noteEvent(push.event, "");
  }

  async #awaitTap(run: AskingRun, { allow, deny }: NonNullable<Push["buttons"]>): Promise<void> {
    const topic = await this.#topicForAnswers(run);
    if (!topic) return;
    const tap = Promise.withResolvers<string>();
    using _ = this.#taps.expect(topic, allow === null ? [deny] : [allow, deny], tap.resolve);
    while (!await settlesWithin(run.lookEveryMs, tap.promise)) {
      const isOver = !await this.#topicForAnswers(run) || await this.#isOver(run);
      if (isOver) return await topic.clear(this.#push.id).catch(() => {});
    }
    if (!await this.#topicForAnswers(run)) return;
    removePush(this.#push);
    try {
      await run.answer(await tap.promise === allow ? "allow" : "deny");
      await topic.clear(this.#push.id).catch(() => {});
    } catch (error) {
      // Whoever tapped believes that the run goes on.
      const id = crypto.randomUUID();
      const reason = `Your answer did not go through: ${errorMessage(error)}`;
      sendPush({ ...this.#push, id, at_ms: Date.now(), reason, request: null, buttons: null, arrived: false });
    }
  }

  /** Null once answers are not taken. A broken config.json says neither yes nor no, so this waits for it to be mended. */
  async #topicForAnswers(run: AskingRun): Promise<NtfyTopic | null> {
    while (!this.#isWithdrawn()) {
      const { config: { ntfy }, problem } = salvageUserConfig();
      if (!problem) return ntfy?.answers ? new NtfyTopic(ntfy) : null;
      if (await this.#isOver(run)) break;
      await sleep(run.lookEveryMs);
    }
    return null;
  }

  /** A run that stays out of sight, as on a machine that has left the board, is not waited for without end. */
  async #isOver(run: AskingRun): Promise<boolean> {
    const { kind } = await run.status();
    this.#blindLooks = kind === "unknown" ? this.#blindLooks + 1 : 0;
    return kind === "settled" || this.#blindLooks * run.lookEveryMs > OLDEST_MS;
  }

  /** Deleting a push's file is the way to stop it. */
  #isWithdrawn(): boolean {
    return this.#wasSaved && !isSaved(this.#push);
  }

  #save(): void {
    try {
      if (isSaved(this.#push)) savePush(this.#push);
    } catch {
      // The file matters only to a sender that takes over.
    }
  }
}
