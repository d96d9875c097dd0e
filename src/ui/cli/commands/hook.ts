import { type Command, defineCommand } from "../command.ts";
import { recordHook } from "../../../recorder/interactive/hook.ts";
import { MAX_LINE_BYTES } from "../../../base/json/lines.ts";
import { notOneOf, UserError } from "../../../base/os/errors.ts";
import { print, readStdin } from "../../../base/os/stdio.ts";
import { settlesWithin } from "../../../base/os/time.ts";
import { DEFAULT_HOOK_AGENT } from "../../../agents/registry.ts";

/** Longer than any wait for a lock. An agent is never held up beyond this, even by a stdin that stays open. */
const DEADLINE_MS = 12_000;

export const command: Command = defineCommand({
  summary: "Show interactive Claude Code sessions as runs, through its hooks",
  usage: "[install|uninstall]",
  operands: [0, 1],
  options: { settings: { value: "FILE", help: "The settings file to edit (default: Claude Code's user settings)" } },
  details: "With no argument it records the hook payload on stdin, prints nothing and always exits with 0.",
  examples: ["agent-stream hook install", "agent-stream hook uninstall --settings .claude/settings.local.json"],
  async run({ flags, operands: [action] }) {
    if (action === undefined) return await record();
    // Status 2 would make Claude Code refuse the prompt or the tool, were this mistake in its settings.
    if (action !== "install" && action !== "uninstall") {
      throw new UserError(notOneOf("hook action", action, ["install", "uninstall"]).message, 1);
    }
    const { installHooks, uninstallHooks } = await (await DEFAULT_HOOK_AGENT.interactive!.adapter!()).hookSettings();
    await print(`${await (action === "install" ? installHooks : uninstallHooks)({ settings: flags.settings })}\n`);
    return 0;
  },
});

async function record(): Promise<number> {
  if (Deno.stdin.isTerminal()) {
    await print("Claude Code runs this for each of its hooks. `agent-stream hook install` sets that up.\n");
    return 0;
  }
  const recorded = readPayload().then((payload) => recordHook(payload)).catch((error) => {
    if (Deno.env.get("AGENT_STREAM_DEBUG")) console.error(error);
  });
  await settlesWithin(DEADLINE_MS, recorded);
  return 0;
}

async function readPayload(): Promise<string> {
  const decoder = new TextDecoder();
  let payload = "";
  let size = 0;
  // One that is too long is still read to its end, or the agent would see a broken pipe.
  for await (const bytes of readStdin()) {
    payload = (size += bytes.length) > MAX_LINE_BYTES ? "" : payload + decoder.decode(bytes, { stream: true });
  }
  return payload;
}
