import { testAcpAdapter } from "./acp-adapter.ts";

testAcpAdapter("claude-agent-acp", {
  edit: "claude/permission",
  ask: "claude/permission",
  fatal: "common/error-400",
  slow: "claude/slow-tool",
  slowCommand: /^\S*python3 .*time\.sleep/,
  empty: { turns: Array(4).fill({ blocks: [] }) },
  silent: (command) => ({
    turns: [{ blocks: [{ tool: "Bash", input: { command } }] }, { blocks: [{ text: "Over." }] }],
  }),
  model: ["haiku", /"model":"claude-haiku/],
  // Without settings it starts in `auto`.
  neverAsk: (box) => Deno.removeSync(`${box.home}/.claude/settings.json`),
});
