// `notify --test`: one real message by each way of telling a person, and what became of it.
import { errorMessage } from "../../base/os/errors.ts";
import { currentFolder } from "../../base/os/paths.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { summaryJson } from "../../model/run-summary.ts";
import { type Notice, type NoticeCommand, Notifier, NOTIFIER_DEADLINE_S } from "../../recorder/notify/notifier.ts";
import { ANSWERS_SUFFIX, type NtfySettings, type UserConfig } from "../../store/config/user-config.ts";
import { forgetLost, noteDelivery, type Push } from "../../store/outbox.ts";
import { sendPlain } from "./delivery.ts";
import { NotDelivered, send } from "./http.ts";
import { NtfyTopic } from "./ntfy.ts";

const ECHO_PATIENCE_MS = 10_000;

export interface Trial {
  setting: NoticeCommand["setting"] | Push["channel"] | "answers";
  /** Null when it worked. */
  problem: string | null;
  fix?: string;
}

/** Starts every trial at once. */
export function tryChannels(config: UserConfig): Promise<Trial>[] {
  const notifier = new Notifier();
  const reason = "Nothing needs you. `agent-stream notify --test` sent this.";
  const json = summaryJson(
    { id: null, name: "test", machine: null, health: "done", reason, needs_person: false },
    null,
  );
  const notice: Notice = { run: "", title: "A test", health: "done", reason, json };
  return [
    ...notifier.commandsFor(notice).map(tryCommand),
    ...notifier.pushesFor(notice).map((push) => tryPush(push, config)),
    ...config.ntfy?.answers ? [tryAnswers(config.ntfy)] : [],
  ];
}

async function tryCommand({ setting, command, env, stdin }: NoticeCommand): Promise<Trial> {
  const signal = AbortSignal.timeout(NOTIFIER_DEADLINE_S * 1000);
  // A file, since what the command leaves running would hold a pipe open.
  const said = Deno.makeTempFileSync();
  try {
    const child = new Deno.Command("/bin/sh", {
      args: ["-c", 'exec "$@" 2>"$0"', said, ...command],
      ...{ env, signal, cwd: currentFolder() ?? "/", stdin: "piped", stdout: "null", stderr: "null" },
    }).spawn();
    await new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
    const { success, code } = await child.status;
    if (signal.aborted) return { setting, problem: `it was still running after ${NOTIFIER_DEADLINE_S} s` };
    const last = truncateLine(Deno.readTextFileSync(said).trim().split("\n").at(-1)!.replace(`${said}: `, ""), 200);
    return { setting, problem: success ? null : `it exited with ${code}${last && `: ${last}`}` };
  } finally {
    Deno.removeSync(said);
  }
}

async function tryPush(push: Push, config: UserConfig): Promise<Trial> {
  const problem = await sendPlain(push, config).then(() => null, errorMessage);
  noteDelivery(push.channel, problem);
  if (problem === null) forgetLost(push.channel);
  return { setting: push.channel, problem };
}

/** Posts as a button does, with no login, and reads that back as a blocked run does. */
async function tryAnswers(settings: NtfySettings): Promise<Trial> {
  const topic = new NtfyTopic(settings);
  const body = `test ${crypto.randomUUID()}`;
  const name = `${topic.name}${ANSWERS_SUFFIX}`;
  let fix = `A button has no login. On the server, run: ntfy access everyone ${name} write`;
  try {
    await send(topic.answersUrl, { body });
    fix = `On the server, run: ntfy access USER ${name} read`;
    for await (const posted of topic.answers(AbortSignal.timeout(ECHO_PATIENCE_MS))) {
      if (posted === body) return { setting: "answers", problem: null };
    }
  } catch (error) {
    if (error instanceof NotDelivered) {
      return { setting: "answers", problem: error.message, ...[401, 403].includes(error.status ?? 0) && { fix } };
    }
  }
  return { setting: "answers", problem: "what a button posts did not come back", fix: "Turn the server's cache on." };
}
