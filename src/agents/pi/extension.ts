import { pluginLinkSource } from "../interactive/plugin-link.ts";

const EVENTS = [
  ...["session_start", "session_shutdown", "model_select", "agent_start", "agent_settled"],
  ...["message_update", "message_end", "tool_execution_start", "tool_execution_end"],
  ...["ui_prompt_start", "ui_prompt_end", "session_before_compact", "session_compact", "session_compact_failed"],
];
/** A long answer must show that it is still arriving. */
const PROGRESS_EVERY_MS = 10_000;

/** The extension through which Pi reports and takes prompts. It only listens: no handler returns anything. */
export function extensionSource(hook: readonly string[], { seat }: { seat: boolean }): string {
  return `// Written by agent-stream, which records this session.
import { existsSync } from "node:fs";
${pluginLinkSource(hook)}
const IS_SEAT = ${seat};
const HAS_SEAT = Symbol.for("agent-stream.seat");

// Leaves out what another event tells, and what is as long as the conversation.
function trim(event) {
  const { type, message, reason } = event;
  if (type === "message_update" || type === "session_before_compact") return { type, reason };
  if (type === "model_select") return { type };
  return message?.role === "toolResult" ? { type, message: { role: message.role, usage: message.usage } } : event;
}

export default function (pi) {
  if (IS_SEAT) globalThis[HAS_SEAT] = true;
  let link;
  let sentAt = 0;
  const report = (event, ctx) => {
    if (ctx.mode !== "tui" || (globalThis[HAS_SEAT] && !IS_SEAT) || event.message?.role === "system") return;
    if (event.type === "message_update" && Date.now() - sentAt < ${PROGRESS_EVERY_MS}) return;
    sentAt = Date.now();
    link ??= connect(({ prompt }) => pi.sendUserMessage(prompt, { deliverAs: "followUp" }));
    const sessions = ctx.sessionManager;
    const saved = event.type === "session_start" ? existsSync(sessions.getSessionFile() ?? "") : undefined;
    link.send({ ...trim(event), session: sessions.getSessionId(), saved, cwd: ctx.cwd, model: ctx.model?.id });
  };
  for (const name of ${JSON.stringify(EVENTS)}) {
    pi.on(name, (event, ctx) => {
      try {
        report(event, ctx);
      } catch {}
    });
  }
  pi.on("session_shutdown", async () => {
    link?.close();
    await link?.drain();
    link = undefined;
  });
}
`;
}
