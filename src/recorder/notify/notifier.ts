import { system } from "../../base/system/current.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { expandHome } from "../../store/config/folders.ts";
import { ownMachineName } from "../../store/config/machine-name.ts";
import { asksForNotices, salvageUserConfig, type UserConfig } from "../../store/config/user-config.ts";
import { noteEvent, STILL_SENDING } from "../../store/announced.ts";
import { CHANNELS, type Push } from "../../store/outbox.ts";
import { servedAddress } from "../../store/serve-files.ts";
import { type Health, isAlarm } from "../../model/health/health.ts";
import { runPagePath } from "../../model/page-address.ts";
import { basename, currentFolder } from "../../base/os/paths.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { sendPush } from "./start-sender.ts";

export const NOTIFIER_DEADLINE_S = 30;
const PATIENCE_MS = 1000;

/**
 * Runs "$@" and kills its whole process group if it is still going at the deadline. The watchdog is part of the
 * notifier's own session, so it works even after we have exited.
 */
const WATCHDOG =
  `exec 3<&0; sleep ${NOTIFIER_DEADLINE_S} & clock=$!; { "$@" <&3; kill $clock; } & wait $clock && kill -KILL 0`;

export interface Notice extends Partial<Pick<Push, "event" | "while_noted" | "record" | "request">> {
  /** What to type to mean the run. */
  run: string;
  /** Null when the notice is about the machine itself. */
  title: string | null;
  /** Its name on the board, if it is not this one. */
  machine?: string | null;
  health: Health;
  reason: string;
  /** The run's `list --json` entry. */
  json: string;
}

/** A program that tells of a notice. What the agent wrote reaches it as data, never as part of a shell's text. */
export interface NoticeCommand {
  setting: "notify" | "desktop";
  command: string[];
  env: Record<string, string>;
  stdin: string;
}

/** Tells a person. It never throws, and nothing ever waits for it longer than a second. */
export class Notifier {
  /** Why the user's config was not all used, if it was not. */
  readonly problem: string | null;
  #config: UserConfig;
  readonly #isSilenced: boolean;
  readonly #underWay = new Set<Promise<unknown>>();

  /** `command` is used in place of the config's, and an empty one stops pushes too. */
  constructor(command?: string, { pushes = command !== "" } = {}) {
    const { config, problem } = salvageUserConfig();
    const lost = config.notify || config.desktop ? "pushes" : "notifications";
    this.problem = problem && `${problem.message} Its ${lost} are off.`;
    this.#isSilenced = command === "";
    this.#config = { ...config, notify: command ?? config.notify, ...!pushes && { ntfy: null, webhook: null } };
  }

  /** For a watcher, which has only the user's settings and may run for weeks. A broken file leaves them as they were. */
  rereadConfig(): void {
    const { config, problem } = salvageUserConfig();
    if (!problem) this.#config = config;
  }

  /** Whether there is anything to do with a notice. A silenced run's alarms are noted, so that no watcher tells them. */
  get isOn(): boolean {
    return this.#isSilenced || asksForNotices(this.#config);
  }

  wants(health: Health, hasEnded: boolean = false): boolean {
    return this.#config.notify_on?.includes(health) ?? (isAlarm(health) || hasEnded);
  }

  notify(notice: Notice): void {
    const pushes = this.pushesFor(notice);
    // The desktop does not count: nobody may be sitting at it.
    if (notice.event && isAlarm(notice.health) && (this.#config.notify || pushes.length > 0 || this.#isSilenced)) {
      noteEvent(notice.event, this.#config.notify || this.#isSilenced ? "" : STILL_SENDING);
    }
    for (const command of this.commandsFor(notice)) this.#start(command);
    try {
      pushes.forEach(sendPush);
    } catch {
      // `doctor` shows a push that waits with nothing to send it.
    }
  }

  commandsFor(notice: Notice): NoticeCommand[] {
    const { notify, desktop } = this.#config;
    const { run, title, health, reason, json } = notice;
    const { machine, headline, link } = this.#describe(notice);
    const env = {
      AGENT_STREAM_RUN: truncateLine(run, 1000),
      AGENT_STREAM_HEALTH: health,
      AGENT_STREAM_MESSAGE: title === null
        ? `${headline}: ${reason}`
        : `${truncateLine(title, 80)} is ${health}: ${reason} (on ${machine})`,
      AGENT_STREAM_URL: link ?? "",
    };
    const commands: NoticeCommand[] = [];
    if (notify) {
      const command = typeof notify === "string" ? ["/bin/sh", "-c", notify] : notify.map((word) => expandHome(word));
      commands.push({ setting: "notify", command, env, stdin: `${json}\n` });
    }
    // On its own desktop, a machine needs no name.
    const heading = notice.machine || title === null ? headline : `${truncateLine(title, 80)} is ${health}`;
    if (desktop) {
      commands.push({ setting: "desktop", command: system.desktopNoticeCommand(heading, reason), env: {}, stdin: "" });
    }
    return commands;
  }

  pushesFor(notice: Notice): Push[] {
    const { health, reason, json, event = null, while_noted = false, record = null, request = null } = notice;
    return CHANNELS.filter((channel) => this.#config[channel]).map((channel) => ({
      ...{ id: crypto.randomUUID(), channel, at_ms: Date.now(), ...this.#describe(notice) },
      ...{ health, reason, json, event, while_noted, record, request, buttons: null, arrived: false },
    }));
  }

  #describe({ title, health, record, ...notice }: Notice): Pick<Push, "machine" | "headline" | "link"> {
    const machine = truncateLine(notice.machine ?? ownMachineName(), 40);
    const served = servedAddress();
    const page = served ?? this.#config.page_url?.replace(/\/+$/, "") ?? null;
    // A page that is served here may have no board, and so no name for this machine.
    const run = record && `${served && !notice.machine ? "" : `${machine}:`}${basename(record.dir)}`;
    return {
      machine,
      headline: `${title === null ? "" : `${truncateLine(title, 80)} on `}${machine} is ${health}`,
      link: page && `${page}${run ? runPagePath(run) : "/"}`,
    };
  }

  /** Gives notifiers that are under way a moment, before this process exits. */
  async settle(): Promise<void> {
    await settlesWithin(PATIENCE_MS, Promise.all(this.#underWay));
  }

  #start({ command, env, stdin }: NoticeCommand): void {
    try {
      const stdio = { stdin: "piped", stdout: "null", stderr: "null" } as const;
      const child = new Deno.Command("/bin/sh", {
        args: ["-c", WATCHDOG, "sh", ...command],
        env,
        // Nothing can be started in a folder that has been deleted.
        cwd: currentFolder() ?? "/",
        detached: true,
        ...stdio,
      }).spawn();
      const input = child.stdin.getWriter();
      input.write(new TextEncoder().encode(stdin)).then(() => input.close()).catch(() => {});
      const ended = child.status.finally(() => this.#underWay.delete(ended));
      this.#underWay.add(ended);
    } catch {
      // A notifier that cannot start is one that failed.
    }
  }
}
