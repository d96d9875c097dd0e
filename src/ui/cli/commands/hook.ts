import { type Command, defineCommand } from "../command.ts";
import { type HookOptions, recordHook } from "../../../recorder/interactive/hook.ts";
import { MAX_LINE_BYTES } from "../../../base/json/lines.ts";
import { notOneOf, UserError } from "../../../base/os/errors.ts";
import { print, readStdin } from "../../../base/os/stdio.ts";
import { DEFAULT_HOOK_AGENT, HOOKED_AGENTS as NAMES, importAdapter } from "../../../agents/adapters.ts";

/** Longer than any wait for a lock. An agent is never held up beyond this, even by a stdin that stays open. */
const DEADLINE_MS = 12_000;

export const command: Command = defineCommand({
  usage: "[install|uninstall]",
  operands: [0, 1],
  options: {
    agent: { value: "NAME", help: `One of ${NAMES.join(", ")} (default: ${DEFAULT_HOOK_AGENT})`, choices: NAMES },
    settings: { value: "FILE", help: "The file to edit (default: the agent's user settings)" },
    wait: { help: "For the agent's use: wait for the answer to a request, and print it" },
    seat: { help: "For the agent's use: the hook was set up for one launch" },
  },
  details: "With no argument it records the event on stdin, and always exits with 0. Seats and `run --interactive` " +
    "need none of this.",
  examples: ["agent-stream hook install", "agent-stream hook install --agent codex", "agent-stream hook uninstall"],
  async run({ flags, operands: [action] }) {
    // An agent's other names, such as `claude-code`, begin with its own.
    const typed = (flags.agent ?? DEFAULT_HOOK_AGENT).toLowerCase().split(/[- ]/)[0];
    const agent = NAMES.find((name) => name === typed);
    if (action === undefined) return agent ? await record({ ...flags, agent }) : 0;
    // Status 2 would make an agent refuse the prompt or the tool, were this mistake in its settings.
    if (action !== "install" && action !== "uninstall") {
      throw new UserError(notOneOf("hook action", action, ["install", "uninstall"]).message, 1);
    }
    if (!agent) throw notOneOf("interactive agent", flags.agent!, NAMES);
    const { installHooks, uninstallHooks } = await (await importAdapter(agent))!.hookSettings();
    await print(`${(action === "install" ? installHooks : uninstallHooks)({ settings: flags.settings })}\n`);
    return 0;
  },
});

async function record(options: HookOptions): Promise<number> {
  if (Deno.stdin.isTerminal()) {
    await print("An agent runs this for each of its hooks. `agent-stream hook install` sets that up.\n");
    return 0;
  }
  try {
    const recorded = readPayload().then((payload) => recordHook(payload, options));
    const awaitReply = await Promise.race([recorded, deadline()]);
    const reply = await awaitReply?.();
    if (reply) await print(`${reply}\n`);
  } catch (error) {
    if (Deno.env.get("AGENT_STREAM_DEBUG")) console.error(error);
  }
  return 0;
}

/** The first `setTimeout` of a process loads Node's timers, which would be a fifth of what a hook costs. */
function deadline(): Promise<null> {
  return new Promise((resolve) => AbortSignal.timeout(DEADLINE_MS).onabort = () => resolve(null));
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
