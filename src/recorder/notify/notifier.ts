import { system } from "../../base/system/current.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { expandHome } from "../../store/config/folders.ts";
import { readUserConfig, type UserConfig } from "../../store/config/user-config.ts";
import { FileProblem } from "../../base/user-files/read.ts";
import type { Health } from "../../model/health/health.ts";
import { currentFolder } from "../../base/os/paths.ts";
import { settlesWithin } from "../../base/os/time.ts";

const DEADLINE_S = 30;
const PATIENCE_MS = 1000;

/**
 * Runs "$@" and kills its whole process group if it is still going at the deadline. The watchdog is part of the
 * notifier's own session, so it works even after we have exited.
 */
const WATCHDOG = `exec 3<&0; sleep ${DEADLINE_S} & clock=$!; { "$@" <&3; kill $clock; } & wait $clock && kill -KILL 0`;

export interface Notice {
  /** What to type to mean the run. */
  run: string;
  title: string;
  health: Health;
  reason: string;
  /** The run's `list --json` entry. */
  json: string;
}

/** Tells a person. It never throws, and nothing ever waits for it longer than a second. */
export class Notifier {
  /** Why the user's config was not used, if it was not. */
  readonly problem: string | null = null;
  readonly #config: UserConfig = { notify: null, desktop: false };
  readonly #underWay = new Set<Promise<unknown>>();

  /** `command` is used in place of the config's. */
  constructor(command?: string) {
    try {
      this.#config = readUserConfig();
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      this.problem = `${error.message} Its notifications are off.`;
    }
    if (command !== undefined) this.#config.notify = command;
  }

  get isOn(): boolean {
    return Boolean(this.#config.notify) || this.#config.desktop;
  }

  notify(notice: Notice): void {
    const { notify, desktop } = this.#config;
    // What the agent wrote reaches the command as data, on stdin and in variables, and never as part of its text.
    const env = {
      AGENT_STREAM_RUN: truncateLine(notice.run, 1000),
      AGENT_STREAM_HEALTH: notice.health,
      AGENT_STREAM_MESSAGE: `${truncateLine(notice.title, 80)} is ${notice.health}: ${notice.reason}`,
    };
    if (notify) {
      const command = typeof notify === "string" ? ["/bin/sh", "-c", notify] : notify.map((word) => expandHome(word));
      this.#start(command, env, `${notice.json}\n`);
    }
    if (desktop) {
      this.#start(
        system.desktopNoticeCommand(`${truncateLine(notice.title, 80)} is ${notice.health}`, notice.reason),
        {},
        "",
      );
    }
  }

  /** Gives notifiers that are under way a moment, before this process exits. */
  async settle(): Promise<void> {
    await settlesWithin(PATIENCE_MS, Promise.all(this.#underWay));
  }

  #start(command: string[], env: Record<string, string>, stdin: string): void {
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
