import type { Command } from "../command.ts";
import { printExact } from "../../../base/os/stdio.ts";

type Loader = () => Promise<{ command: Command }>;

/** Every subcommand, by its heading in the help. Each is loaded only when used, which keeps start-up short. */
export const COMMAND_GROUPS: Record<string, Record<string, Loader>> = {
  "Run an agent": {
    run: () => import("./run.ts"),
    queue: () => import("./queue.ts"),
    fleet: () => import("./fleet.ts"),
    send: () => import("./send.ts"),
  },
  "See how runs are doing": {
    watch: () => import("./watch.ts"),
    board: () => import("./board.ts"),
    serve: () => import("./serve.ts"),
    list: () => import("./list.ts"),
    explain: () => import("./explain.ts"),
    peek: () => import("./peek.ts"),
    follow: () => import("./follow.ts"),
    diff: () => import("./diff.ts"),
    state: () => import("./state.ts"),
  },
  "Steer runs": {
    wait: () => import("./wait.ts"),
    read: () => import("./read.ts"),
    answer: () => import("./answer.ts"),
    attach: () => import("./attach.ts"),
    stop: () => import("./stop.ts"),
    merge: () => import("./merge.ts"),
    discard: () => import("./discard.ts"),
    skill: () => import("./skill.ts"),
  },
  "Set up and tidy": {
    setup: () => import("./setup.ts"),
    hook: () => import("./hook.ts"),
    notify: () => import("./notify.ts"),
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

/** A command that agent-stream starts for itself. */
function internal(summary: string, usage: string, run: (operands: string[]) => Promise<number>): Loader {
  const operands = [Number(usage !== ""), Number(usage !== "")] as const;
  const command: Command = { summary, usage, operands, options: {}, examples: [], run: (given) => run(given.operands) };
  return () => Promise.resolve({ command });
}

const INTERNAL: Record<string, Loader> = {
  complete: async () => ({ command: (await import("./complete.ts")).completeCommand(PUBLIC_COMMANDS) }),
  "setup-here": () => import("./setup-here.ts"),
  recorder: internal("Record the run whose spec comes on stdin; `run --detach` starts this", "", async () => {
    return await (await import("../../../recorder/headless/detach.ts")).recordDetached();
  }),
  "queue-server": internal("Start the queue's tasks as slots come free; `queue` starts this", "", async () => {
    await (await import("../../../actions/queue/server.ts")).serveQueue();
    return 0;
  }),
  "push-sender": internal("Send the pushes that wait, and take their answers; a run starts this", "", async () => {
    await (await import("../../../actions/push/sender.ts")).sendPushes();
    return 0;
  }),
  minder: internal("Be an interactive agent's sidecar; `hook` and `fleet up` start this", "RECORD", async ([dir]) => {
    await (await import("../../../recorder/interactive/sidecar.ts")).runSidecar(dir!);
    return 0;
  }),
  "demo-worker": internal("Print the demo's recorded events at a watchable pace", "", async () => {
    for await (const line of (await import("../../../agents/demo/replay.ts")).replay()) await printExact(line);
    return 0;
  }),
};

export const PUBLIC_COMMANDS: Map<string, Loader> = new Map(
  Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group)),
);
export const COMMANDS = new Map([...PUBLIC_COMMANDS, ...Object.entries(INTERNAL)]);
