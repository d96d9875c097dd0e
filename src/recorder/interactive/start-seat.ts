import { importAdapter } from "../../agents/adapters.ts";
import { claimFolder, createInteractive, type Subject } from "./create.ts";
import { AGENTS, findAgent } from "../../agents/registry.ts";
import { basename, dirname } from "../../base/os/paths.ts";
import type { TmuxPane } from "./saved-state.ts";
import { openWindow, readServerEnvironments, readServerVariable } from "./open-window.ts";
import { saveFingerprints } from "../../store/record/fingerprints.ts";
import { listAbilities } from "./agent-view.ts";
import { identifyProcess } from "../../base/processes/lookup.ts";
import { startSidecar } from "./start-sidecar.ts";
import { postPrompt } from "../../store/record/inbox.ts";
import { closeQuietly, isFolder, PRIVATE_FOLDER, replaceFile } from "../../base/os/files.ts";
import { tmux, tmuxProgram } from "./tmux-client.ts";
import { lockName } from "../../store/name-lock.ts";
import { refuseIfTaken } from "../../store/record/create.ts";
import { recordPath, runsFolder } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { findProgram } from "../../base/os/programs.ts";
import type { Agent } from "../../agents/agent.ts";
import type { InteractiveAdapter, SeatLaunch } from "../../agents/interactive/adapter.ts";
import { selfCommand } from "../../base/os/self.ts";

/** An agent to start in a tmux window. */
export interface SeatOrder extends Subject {
  command: string[];
  /** The run's id, where the caller has chosen it. */
  id?: string;
  /** Its record's folder, where that is not the usual one. */
  dir?: string;
  /** The session to take up. */
  resume?: string | null;
  /** A task that could not be part of the command, to be given as a prompt once the agent is ready. */
  firstPrompt?: string | null;
  /** Added to the tmux server's environment. */
  env?: Record<string, string>;
}

/** Starts an agent in a window of its own, with its reporting switched on, and makes its record. */
export async function startInteractive(seat: SeatOrder): Promise<{ id: string; dir: string }> {
  checkStart(seat);
  const agent = findSeatAgent(seat.agent, seat.command);
  using _name = seat.name === undefined ? null : lockName(seat.name);
  const adapter = await importAdapter(agent?.name);
  const claim = await claimFolder(seat.id, seat.dir);
  const { id, dir } = claim;
  let window: { pane: TmuxPane; pid: number } | undefined;
  try {
    // Flags cannot be added to a wrapper, which reports only through installed hooks.
    const launch = agent && adapter?.isProgram(seat.command) ? await prepareLaunch(seat, agent, adapter, dir) : null;
    const { command, env, own } = launch ?? { command: seat.command };
    window = await openWindow({
      name: seat.name ?? seat.agent ?? id,
      cwd: seat.cwd,
      command,
      env: { ...seat.env, ...env },
    }, dir);
    for (const each of [...await readServerEnvironments(), seat.env ?? {}]) saveFingerprints(dir, each);
    const watch = { adapter: launch ? agent?.name : undefined, can: listAbilities(launch && adapter, true), own };
    const awaitsTask = Boolean(seat.firstPrompt || (seat.task?.trim() && seat.command.slice(1).includes(seat.task)));
    using _record = createInteractive(
      claim,
      { ...seat, watch, awaitsTask },
      identifyProcess(window.pid),
      window.pane,
      startSidecar(dir),
    );
    if (seat.firstPrompt) postPrompt(dir, seat.firstPrompt, true);
    return { id, dir };
  } catch (error) {
    closeQuietly(claim.lock);
    // A window without a record would be started a second time.
    if (window) await tmux(window.pane.socket, ["kill-pane", "-t", window.pane.id]);
    await Deno.remove(dir, { recursive: true }).catch(() => {});
    throw error;
  }
}

/** The agent that a seat runs. A command of the user's own is known by its program. */
export function findSeatAgent(name: string | null, [program = ""]: readonly string[]): Agent | undefined {
  return findAgent(name) ?? AGENTS.find((each) => each.interactive?.command[0] === basename(program));
}

function checkStart({ command: [program = ""], cwd, id, dir }: SeatOrder): void {
  tmuxProgram();
  if (id !== undefined) refuseIfTaken(dir ?? `${runsFolder()}/${id}`);
  // tmux would quietly start it somewhere else.
  if (!isFolder(cwd)) throw new UserError(`${quoted(cwd)} is not a folder. Create it, or name another.`);
  const found = findProgram(program, cwd);
  if (!("problem" in found)) return;
  const problem = found.problem === "missing" ? "not found" : "not an executable file";
  throw new UserError(`cannot start ${quoted(program)}: ${problem}. Check its name and your PATH.`, 1);
}

async function prepareLaunch(
  { command, cwd, resume = null }: SeatOrder,
  agent: Agent,
  adapter: InteractiveAdapter,
  dir: string,
): Promise<SeatLaunch> {
  const folder = recordPath(dir, "agentFiles");
  const hook = [...selfCommand(), "hook", "--agent", agent.name, "--seat"];
  Deno.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const name = adapter.extendsVariable;
  const inherited = name && (Deno.env.get(name) ?? await readServerVariable(name));
  const launch = adapter.launch({ command, cwd, folder, hook, resume, inherited });
  for (const [name, text] of Object.entries(launch.files ?? {})) {
    Deno.mkdirSync(dirname(`${folder}/${name}`), { recursive: true, mode: PRIVATE_FOLDER });
    replaceFile(`${folder}/${name}`, text);
  }
  return launch;
}
