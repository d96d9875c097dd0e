import type { Trial } from "../../../actions/push/try-channels.ts";
import { UserError } from "../../../base/os/errors.ts";
import { print } from "../../../base/os/stdio.ts";
import { reviveSender } from "../../../recorder/notify/start-sender.ts";
import { readUserConfig, type UserConfig, userConfigPath } from "../../../store/config/user-config.ts";
import { isSenderAtWork, pushPaths } from "../../../store/outbox.ts";
import { pollUntil } from "../../../base/os/time.ts";
import { baseContext } from "../../pane/choose-context.ts";
import { type Command, defineCommand } from "../command.ts";
import { failure, type Finding, formatFindings, ok } from "../doctor/finding.ts";
import { checkPushes } from "../doctor/pushes.ts";

const WORKED: Record<Trial["setting"], string> = {
  notify: "the command ran",
  desktop: "the notice was shown",
  ntfy: "the server took a message; it should be on your phone",
  webhook: "the server took a message",
  answers: "what a button posts gets back to this machine",
};

export const command: Command = defineCommand({
  usage: "[--test]",
  operands: [0, 0],
  options: { test: { help: "Send a message by each way in config.json, and say what became of it" } },
  details: 'config.json takes "ntfy", "webhook", "notify" (a command), "desktop" and "notify_on". Exits with 1 if ' +
    "none is set, or if one does not work.",
  examples: ["agent-stream notify --test"],
  async run({ flags }) {
    const config = readUserConfig();
    if (!config.notify && !config.desktop && !config.ntfy && !config.webhook) {
      const example = '{"ntfy": {"url": "https://ntfy.sh/YOUR-TOPIC"}}';
      throw new UserError(`this machine would tell nobody. Put ${example} in ${userConfigPath()}`, 1);
    }
    reviveSender();
    const findings = flags.test ? await trials(config) : await settings(config);
    const { look } = baseContext(Deno.env.toObject(), Deno.stdout.isTerminal(), null);
    const when = config.notify_on ? config.notify_on.join(", ") || "nothing" : "every alarm and every ending";
    await print(formatFindings(`You are told of ${when}`, findings, look).replace(/\n$/, ""));
    return findings.some(({ level }) => level === "failure") ? 1 : 0;
  },
});

async function trials(config: UserConfig): Promise<Finding[]> {
  const { tryChannels } = await import("../../../actions/push/try-channels.ts");
  return (await Promise.all(tryChannels(config))).map(({ setting, problem, fix }) => {
    const key = setting === "answers" ? "ntfy" : setting;
    return problem === null
      ? ok(setting, WORKED[setting])
      : failure(setting, problem, fix ?? `Check "${key}" in ${userConfigPath()}`);
  });
}

async function settings({ notify, desktop, ntfy }: UserConfig): Promise<Finding[]> {
  await pollUntil(() => pushPaths().length === 0 || isSenderAtWork(), 2000);
  return [
    ...notify ? [ok("notify", "a command is run")] : [],
    ...desktop ? [ok("desktop", "a notice is shown")] : [],
    ...checkPushes(),
    ...ntfy?.answers ? [ok("answers", "a request's push has buttons; whoever can read the topic can answer")] : [],
  ];
}
