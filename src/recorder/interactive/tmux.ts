import { identifyProcess } from "../../base/processes/lookup.ts";
import { homeFolder } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { closeQuietly, isFolder } from "../../base/os/files.ts";
import { findProgram } from "../../base/os/programs.ts";
import { sleep } from "../../base/os/time.ts";
import { claimFolder, createInteractive, type Subject } from "./create.ts";
import { SEAT_VARIABLE } from "./find-record.ts";
import { readSavedState, type TmuxPane } from "./saved-state.ts";
import { tagWindow } from "./adopt-windows.ts";
import { startSidecar } from "./start-sidecar.ts";
import { askPane, CALLERS_VARIABLES, tmux, tmuxEnvironment, tmuxProgram } from "./tmux-client.ts";

const SESSION = "agent-stream";
const LAST_WINDOW = `=${SESSION}:{end}`;
const ATTEMPTS = 5;

type InteractiveSeat = Subject & { name: string; command: string[] };

/** Starts a seat's command as a window of its own, and makes its record. */
export async function startInteractive(seat: InteractiveSeat): Promise<{ id: string; dir: string }> {
  const [program = ""] = seat.command;
  tmuxProgram();
  // tmux would quietly start it somewhere else.
  if (!isFolder(seat.cwd)) throw new UserError(`${quoted(seat.cwd)} is not a folder. Create it, or name another.`);
  const found = findProgram(program, seat.cwd);
  if ("problem" in found) {
    const problem = found.problem === "missing" ? "not found" : "not an executable file";
    throw new UserError(`cannot start ${quoted(program)}: ${problem}. Check its name and your PATH.`, 1);
  }
  const claim = await claimFolder();
  const { id, dir } = claim;
  let window: { pane: TmuxPane; pid: number } | undefined;
  try {
    window = await openWindow(seat, dir);
    const agent = identifyProcess(window.pid);
    using _record = createInteractive(claim, seat, agent, window.pane, startSidecar(dir));
    return { id, dir };
  } catch (error) {
    closeQuietly(claim.lock);
    // A window without a record would be started a second time.
    if (window) await tmux(window.pane.socket, ["kill-pane", "-t", window.pane.id]);
    await Deno.remove(dir, { recursive: true }).catch(() => {});
    throw error;
  }
}

async function openWindow(
  { name, cwd, command }: InteractiveSeat,
  dir: string,
): Promise<{ pane: TmuxPane; pid: number }> {
  const variables = { PATH: Deno.env.get("PATH") ?? "", AGENT_STREAM_HOME: homeFolder(), [SEAT_VARIABLE]: dir };
  const window = [
    ...["-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}"],
    ...["-n", name.replaceAll("#", "##"), "-c", cwd.replaceAll("#", "##")],
    // `env` becomes the command. With it there is always more than one word, so tmux brings in no shell.
    ...["--", "/usr/bin/env", ...CALLERS_VARIABLES.flatMap((variable) => ["-u", variable])],
    ...Object.entries(variables).map(([variable, value]) => `${variable}=${value}`),
    ...command[0]!.includes("=") ? ["/bin/sh", "-c", 'exec "$0" "$@"'] : [],
    ...command,
  ];
  // In the same breath, so that even a command that exits at once leaves its status to be read.
  const keepStatus = ["set-option", "-w", "-t", LAST_WINDOW, "remain-on-exit", "on"];
  let problem = "";
  // Another seat may be making the session, or the last one closing it, at this very moment.
  for (let attempt = 0; attempt < ATTEMPTS; await sleep(50 * attempt++)) {
    const exists = (await tmux(null, ["has-session", "-t", `=${SESSION}`])).ok;
    const open = exists ? ["new-window", "-a", "-t", LAST_WINDOW] : ["new-session", "-s", SESSION];
    const { text } = await tmux(null, [...open, ...window], keepStatus, tagWindow(LAST_WINDOW, name, dir));
    const [, id, pid, socket] = /^(%\d+) (\d+) (.+)$/m.exec(text) ?? [];
    if (id && socket) return { pane: { socket, id }, pid: Number(pid) };
    problem = text;
  }
  throw new UserError(`tmux could not open a window: ${quoted(problem)}. Check that \`tmux new\` works.`, 1);
}

/** Takes the user to a run's window, or with null to the session. Resolves to tmux's exit status. */
export async function attachTo(run: { dir: string; label: string } | null): Promise<number> {
  const { socket, target } = run ? await findWindow(run.dir, run.label) : await session();
  const isInside = Deno.env.get("TMUX")?.replace(/,[^,]*,[^,]*$/, "") === socket;
  if (!isInside && !Deno.stdin.isTerminal()) throw new UserError("attaching needs a terminal. Run it in one.", 1);
  const { code } = await new Deno.Command(tmuxProgram(), {
    args: ["-S", socket, isInside ? "switch-client" : "attach-session", "-t", target],
    clearEnv: true,
    env: isInside ? Deno.env.toObject() : tmuxEnvironment(),
    stdin: "inherit",
  }).spawn().status;
  return code;
}

async function findWindow(dir: string, run: string): Promise<{ socket: string; target: string }> {
  const saved = readSavedState(dir);
  if (saved?.pane && await askPane(saved, "") !== null) return { socket: saved.pane.socket, target: saved.pane.id };
  throw new UserError(`${quoted(run)} has no tmux window. \`agent-stream follow ${run}\` shows what it does.`, 1);
}

async function session(): Promise<{ socket: string; target: string }> {
  const { ok, text } = await tmux(null, ["list-windows", "-t", `=${SESSION}`, "-F", "#{socket_path}"]);
  if (ok) return { socket: text.split("\n", 1)[0]!, target: `=${SESSION}` };
  throw new UserError("no interactive seat is running. `agent-stream fleet up` starts what is missing.", 1);
}
