// Whether a seat starts fresh or takes up its last conversation.
import { findAgent } from "../../agents/registry.ts";
import { fileInfo } from "../../base/os/files.ts";
import { sessionToResume } from "../../model/state/resume.ts";
import { isInteractive } from "../../model/state/run-state.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { Seat } from "../../store/config/roster-file.ts";
import { UserError } from "../../base/os/errors.ts";
import { interactiveCommand } from "./seat-launch.ts";
import { importAdapter } from "../../agents/adapters.ts";

export type StartPlan = { session: string; last: RunEntry } | { session: null; whyFresh: string };

export function fresh(whyFresh: string): StartPlan {
  return { session: null, whyFresh };
}

/** Plans to resume a seat after its `last` run, or says why that cannot be. Throws if one of `all` is in the way. */
export async function planResume(seat: Seat, last: RunEntry | null, all: readonly RunEntry[]): Promise<StartPlan> {
  if (!last) return fresh("it has no earlier run");
  const { state } = last;
  if (!state) return fresh("its last run's record cannot be read");
  const obstacle = seat.interactive ? await interactiveObstacle(seat, last) : headlessObstacle(seat);
  if (obstacle) return fresh(obstacle);
  const session = sessionToResume(state);
  if (session === null) return fresh("its last run never named a session");
  // It would be taken for a flag.
  if (session.startsWith("-")) return fresh("its last run's session id is not usable");
  const [agent, lastAgent] = [findAgent(seat.agent), findAgent(state.agent)];
  if (agent && lastAgent && agent !== lastAgent) return fresh(`its last run was of ${lastAgent.name}`);
  if (state.project.dir !== seat.cwd) return fresh("its last run was in another folder");
  if (isInteractive(state) !== seat.interactive) {
    return fresh(`its last run was ${seat.interactive ? "headless" : "interactive"}`);
  }
  const rival = all.find((run) => run.open && run.name !== seat.name && isInConversation(run, session));
  if (!rival) return { session, last };
  throw new UserError(
    `run ${rival.id} has its conversation open. Stop that run, or \`agent-stream fleet restart ${seat.name}\` to start afresh.`,
  );
}

function isInConversation({ state }: RunEntry, session: string): boolean {
  return (state?.session ?? state?.resume?.session) === session;
}

function headlessObstacle({ agent: name, command }: Seat): string | null {
  const agent = findAgent(name);
  // A protocol's command holds neither the task nor the session.
  if (command ? agent?.exampleCommand : agent?.launch) return null;
  return command ? "a command of its own cannot be resumed" : "its agent cannot resume";
}

async function interactiveObstacle(seat: Seat, last: RunEntry): Promise<string | null> {
  const { findSeatAgent } = await import("../../recorder/interactive/start-seat.ts");
  const { readSavedState } = await import("../../recorder/interactive/saved-state.ts");
  const command = interactiveCommand(seat);
  const adapter = await importAdapter(findSeatAgent(seat.agent, command)?.name);
  if (!adapter?.isProgram(command)) {
    return seat.command ? "a command of its own cannot be resumed" : "its agent cannot resume";
  }
  const programEnd = command.findIndex((_, at) => adapter.isProgram(command.slice(0, at + 1))) + 1;
  if (seat.command && mayHoldPrompt(seat.command.slice(programEnd))) {
    return 'its "command" may hold a prompt, which would be given again; use "task" and "agent_args"';
  }
  // An agent can name its session long before it saves one, and would then refuse to resume it.
  const talk = readSavedState(last.snapshot!.dir)?.conversation;
  const isUnsaved = !last.state!.resume && talk?.prompts === 0 && talk.transcript && !fileInfo(talk.transcript.path);
  return isUnsaved ? "its last run never had a prompt" : null;
}

/** Whether any argument is neither a flag nor a single word after one. */
function mayHoldPrompt(args: readonly string[]): boolean {
  return args.some((word, at) => /\s/.test(word) || !(word.startsWith("-") || /^-[^=]*$/.test(args[at - 1] ?? "")));
}
