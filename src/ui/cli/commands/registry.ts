import type { Listing } from "../command.ts";

/** Every subcommand, by its heading in the help. Each is in the file of its name, and loaded only when used. */
export const COMMAND_GROUPS: Record<string, Record<string, Listing>> = {
  "Start agents": {
    run: { summary: "Run an agent, show what it does and keep a record", load: () => import("./run.ts") },
    queue: { summary: "Hand over tasks to be run a few at a time, within a budget", load: () => import("./queue.ts") },
    fleet: { summary: "Keep the agents of a roster running", load: () => import("./fleet.ts") },
  },
  "Know how they are doing": {
    watch: { summary: "Show every run on one live screen", load: () => import("./watch.ts") },
    board: { summary: "Show the runs of every machine on one live screen, over ssh", load: () => import("./board.ts") },
    serve: { summary: "Serve the board as a web page, made for a phone", load: () => import("./serve.ts") },
    list: { summary: "List runs and their health, the most urgent first", load: () => import("./list.ts") },
    explain: {
      summary: "Say how a run is doing, on what evidence, and what to do next",
      load: () => import("./explain.ts"),
    },
    follow: { summary: "Show a run from its start, and keep up until it ends", load: () => import("./follow.ts") },
    peek: { summary: "Print an interactive agent's screen", load: () => import("./peek.ts") },
    notify: {
      summary: "Show how this machine tells you that a run needs you, or try each way",
      load: () => import("./notify.ts"),
    },
  },
  "Step in": {
    answer: { summary: "Answer a blocked run's request or question", load: () => import("./answer.ts") },
    send: {
      summary: "Give an interactive agent its next prompt, or continue a headless run's conversation",
      load: () => import("./send.ts"),
    },
    stop: { summary: "Stop runs and everything they started", load: () => import("./stop.ts") },
    attach: { summary: "Go to an interactive agent's tmux window", load: () => import("./attach.ts") },
  },
  "Deal with the results": {
    report: {
      summary: "Sum up the night on one screen, or one run for a pull request",
      load: () => import("./report.ts"),
    },
    search: { summary: "Find runs by what they were asked, said or changed", load: () => import("./search.ts") },
    read: { summary: "Print the final answer of runs, whole and as written", load: () => import("./read.ts") },
    diff: { summary: "Show all that a run changed in its worktree", load: () => import("./diff.ts") },
    merge: { summary: "Merge the work of worktree runs, checking each result first", load: () => import("./merge.ts") },
    discard: {
      summary: "Remove a run's worktree, keeping a ref to get the work back",
      load: () => import("./discard.ts"),
    },
    export: {
      summary: "Write a run's transcript, with its secrets taken out, to share",
      load: () => import("./export.ts"),
    },
    usage: { summary: "Total the tokens and cost of runs", load: () => import("./usage.ts") },
  },
  "Use in scripts and pipes": {
    wait: { summary: "Wait until runs have ended, or one needs a person", load: () => import("./wait.ts") },
    state: { summary: "Print a run's state as JSON", load: () => import("./state.ts") },
    render: { summary: "Turn an agent's output into activity lines", load: () => import("./render.ts") },
    present: { summary: "Turn activity lines into the pane", load: () => import("./present.ts") },
    "acp-bridge": {
      summary: "Give an Agent Client Protocol agent one task, and pass its output on",
      load: () => import("./acp-bridge.ts"),
    },
    skill: {
      summary: "Print or install a SKILL.md that teaches an agent to run a crew of others",
      load: () => import("./skill.ts"),
    },
  },
  "Set up and tidy": {
    setup: {
      summary: "Install or upgrade agent-stream on the board's machines, with the roster and settings",
      load: () => import("./setup.ts"),
    },
    hook: { summary: "Show the agents that you start in your own terminals as runs", load: () => import("./hook.ts") },
    doctor: {
      summary: "Check the agents, the files and the board's machines, and say how to fix what is wrong",
      load: () => import("./doctor.ts"),
    },
    prune: { summary: "Remove old records, by age, count or size", load: () => import("./prune.ts") },
    completions: {
      summary: "Print a shell's tab completion for commands, options and run names",
      load: () => import("./completions.ts"),
    },
    themes: {
      summary: "List the themes and say which applies here, or preview one",
      load: () => import("./themes.ts"),
    },
  },
};

/** The commands that agent-stream starts for itself. */
const INTERNAL: Record<string, Listing> = {
  complete: {
    summary: "Print the completions of the last word; the shells' scripts call this",
    load: async () => ({ command: (await import("./complete.ts")).completeCommand(PUBLIC_COMMANDS) }),
  },
  "setup-here": {
    summary: "Install this machine's hooks or timer if they differ, or name this build; `setup` starts this",
    load: () => import("./setup-here.ts"),
  },
  recorder: {
    summary: "Record the run whose spec comes on stdin; `run --detach` starts this",
    load: () => import("./recorder.ts"),
  },
  "queue-server": {
    summary: "Start the queue's tasks as slots come free; `queue` starts this",
    load: () => import("./queue-server.ts"),
  },
  "push-sender": {
    summary: "Send the pushes that wait, and take their answers; a run starts this",
    load: () => import("./push-sender.ts"),
  },
  minder: {
    summary: "Be an interactive agent's sidecar; `hook` and `fleet up` start this",
    load: () => import("./minder.ts"),
  },
  "demo-worker": {
    summary: "Print the demo's recorded events at a watchable pace",
    load: () => import("./demo-worker.ts"),
  },
};

export const PUBLIC_COMMANDS: Map<string, Listing> = new Map(
  Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group)),
);
export const COMMANDS = new Map([...PUBLIC_COMMANDS, ...Object.entries(INTERNAL)]);
