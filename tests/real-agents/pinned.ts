/** The real agents under test: which version to install, and how to point each at the mock model. */
import { join } from "node:path";
import { projectRoot } from "../support/cli.ts";
import type { Api } from "../support/mock-model/serve.ts";

export interface Setup {
  env: Record<string, string>;
  /** Files to write, by their path under HOME. */
  files?: Record<string, string>;
}

export interface PinnedAgent {
  /** An exact npm specifier. */
  package: string;
  /** An exact npm specifier of a separate package that publishes the agent's events. It goes in `typesFolder`. */
  types?: string;
  program: string;
  api: Api;
  setup(modelUrl: string): Setup;
}

/** Several agents need a newer Node than the machine may have, so all of them get this one. */
export const NODE_PACKAGE = "node@22.23.3";

const DUMMY_KEY = "dummy-key";

function claudeSetup(url: string): Setup {
  return {
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    files: {
      // A default command never widens permissions, so the user's settings allow what the scenarios do.
      ".claude/settings.json": JSON.stringify({
        permissions: { defaultMode: "default", allow: ["Edit", "Bash(python3 *)", "Bash(sleep *)"] },
      }),
    },
  };
}

function codexSetup(url: string): Setup {
  const config = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
model_reasoning_summary = "detailed"
sandbox_mode = "workspace-write"
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false
[tools.update_plan]
enabled = true
`;
  return { env: { MOCK_API_KEY: DUMMY_KEY }, files: { ".codex/config.toml": config } };
}

function withEnv(setup: Setup, env: Setup["env"]): Setup {
  return { ...setup, env: { ...setup.env, ...env } };
}

/** `deno task test:agents NAME` installs one of these and runs its tests in this folder. */
export const PINNED = {
  "claude": {
    package: "@anthropic-ai/claude-code@2.1.358",
    types: "@anthropic-ai/claude-agent-sdk@0.3.358",
    program: "claude",
    api: "anthropic",
    setup: claudeSetup,
  },
  "codex": {
    package: "@openai/codex@0.177.3",
    types: "@openai/codex-sdk@0.169.0",
    program: "codex",
    api: "openai-gemini",
    setup: codexSetup,
  },
  "gemini": {
    package: "@google/gemini-cli@0.72.0",
    program: "gemini",
    api: "openai-gemini",
    setup: (url) => ({
      env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: url },
      files: {
        ".gemini/settings.json": JSON.stringify({
          model: { name: "gemini-2.5-pro" },
          security: { auth: { selectedType: "gemini-api-key" } },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
        }),
      },
    }),
  },
  "copilot": {
    package: "@github/copilot@1.0.102",
    program: "copilot",
    api: "openai-gemini",
    setup: (url) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_MODEL: "gpt-4.1",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
      },
    }),
  },
  "opencode": {
    package: "opencode-ai@1.19.5",
    types: "@opencode-ai/sdk@1.19.5",
    program: "opencode",
    api: "anthropic",
    setup: (url) => ({
      env: {
        ANTHROPIC_API_KEY: DUMMY_KEY,
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          model: "anthropic/claude-sonnet-4-5",
          autoupdate: false,
          share: "disabled",
          provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
        }),
      },
    }),
  },
  "pi": {
    package: "@earendil-works/pi-coding-agent@1.10.0",
    program: "pi",
    api: "anthropic",
    setup: (url) => ({
      env: { ANTHROPIC_API_KEY: DUMMY_KEY, PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
      files: { ".pi/agent/models.json": JSON.stringify({ providers: { anthropic: { baseUrl: url } } }) },
    }),
  },
  "claude-agent-acp": {
    package: "@agentclientprotocol/claude-agent-acp@0.101.0",
    program: "claude-agent-acp",
    api: "anthropic",
    setup: (url) => withEnv(claudeSetup(url), { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" }),
  },
  "codex-acp": {
    package: "@agentclientprotocol/codex-acp@2.13.0",
    program: "codex-acp",
    api: "openai-gemini",
    setup: (url) => withEnv(codexSetup(url), { NO_BROWSER: "1", INITIAL_AGENT_MODE: "workspace-write" }),
  },
} satisfies Record<string, PinnedAgent>;

export type AgentName = keyof typeof PINNED;

/** Each has its own folder, because the ACP adapters bring other versions of the same agents. */
export function installFolder(name: AgentName | "node"): string {
  return join(projectRoot, ".cache/agents", name);
}

export function binFolder(name: AgentName | "node"): string {
  return join(installFolder(name), "node_modules/.bin");
}

export function typesFolder(name: AgentName): string {
  return `${installFolder(name)}-types`;
}
