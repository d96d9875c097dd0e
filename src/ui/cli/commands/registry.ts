import type { Command } from "../command.ts";

type Loader = () => Promise<{ command: Command }>;

/** Every subcommand, by its heading in the help. Each is loaded only when used, which keeps start-up short. */
export const COMMAND_GROUPS: Record<string, Record<string, Loader>> = {
  "Run an agent": {
    run: () => import("./run.ts"),
    fleet: () => import("./fleet.ts"),
    send: () => import("./send.ts"),
  },
  "See how runs are doing": {
    watch: () => import("./watch.ts"),
    board: () => import("./board.ts"),
    list: () => import("./list.ts"),
    explain: () => import("./explain.ts"),
    follow: () => import("./follow.ts"),
    state: () => import("./state.ts"),
  },
  "Steer runs": {
    wait: () => import("./wait.ts"),
    read: () => import("./read.ts"),
    answer: () => import("./answer.ts"),
    stop: () => import("./stop.ts"),
    skill: () => import("./skill.ts"),
  },
  "Set up and tidy": {
    hook: () => import("./hook.ts"),
    doctor: () => import("./doctor.ts"),
    usage: () => import("./usage.ts"),
    prune: () => import("./prune.ts"),
    completions: () => import("./completions.ts"),
    themes: () => import("./themes.ts"),
  },
  "Use in a pipe": {
    render: () => import("./render.ts"),
    present: () => import("./present.ts"),
    "acp-bridge": () => import("./acp-bridge.ts"),
  },
};

/** Commands that agent-stream starts for itself. */
const INTERNAL: Record<string, Loader> = {
  recorder: () => import("./recorder.ts"),
  complete: async () => ({ command: (await import("./complete.ts")).completeCommand(PUBLIC_COMMANDS) }),
  minder: () => import("./minder.ts"),
  "demo-worker": () => import("./demo-worker.ts"),
};

export const PUBLIC_COMMANDS: Map<string, Loader> = new Map(
  Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group)),
);
export const COMMANDS = new Map([...PUBLIC_COMMANDS, ...Object.entries(INTERNAL)]);
