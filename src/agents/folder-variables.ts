/** The variables that move an agent's own folder, and with it its login and its hooks. */
export const AGENT_FOLDER_VARIABLES = [
  "CLAUDE_CONFIG_DIR",
  "CODEX_HOME",
  "COPILOT_HOME",
  "GEMINI_CLI_HOME",
  "PI_CODING_AGENT_DIR",
] as const;
