import { agentFile } from "./interactive/hook-files.ts";

const SKILL_FILE = "skills/agent-stream/SKILL.md";

/** Where agents look for the user's own skill: Claude Code in its folder, and the others in one that they share. */
export function skillFiles(): string[] {
  return [
    agentFile(undefined, "CLAUDE_CONFIG_DIR", ".claude", SKILL_FILE),
    agentFile(undefined, "HOME", "", `.agents/${SKILL_FILE}`),
  ];
}
