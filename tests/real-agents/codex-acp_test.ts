import { testAcpAdapter } from "./acp-adapter.ts";

const TOUCH = { cmd: "touch notes.txt", sandbox_permissions: "require_escalated", justification: "May I take notes?" };

testAcpAdapter("codex-acp", {
  edit: "codex/permission",
  ask: { turns: [{ tools: [{ name: "exec_command", args: TOUCH }] }, { text: "That is all." }] },
  fatal: "codex/fatal-401",
  slow: { turns: [{ tools: [{ name: "exec_command", args: { cmd: "sleep 300", yield_time_ms: 60_000 } }] }] },
  slowCommand: /^sleep 300/,
  empty: { turns: Array(4).fill({ text: "" }) },
  silent: (cmd) => ({
    turns: [{ tools: [{ name: "exec_command", args: { cmd, yield_time_ms: 60_000 } }] }, { text: "Over." }],
  }),
  model: ["gpt-5.6-luna", /"model":"gpt-5\.6-luna"/],
  neverAsk: (box) => box.env.INITIAL_AGENT_MODE = "agent-full-access",
});
