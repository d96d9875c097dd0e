import { AGENT_FOLDER_VARIABLES } from "../../agents/folder-variables.ts";
import { homeFolder, recordPath } from "../../store/record/layout.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import { SEAT_VARIABLE } from "./find-record.ts";
import type { TmuxPane } from "./saved-state.ts";
import { tagWindow } from "./adopt-windows.ts";
import { CALLERS_VARIABLES, tmux } from "./tmux-client.ts";
import { DETACHED_SIZE, pipeOutput, TMUX_DEFAULT_SIZE } from "./seat-terminal.ts";
import { shellWord } from "../../base/os/programs.ts";
import { dirname } from "../../base/os/paths.ts";
import { PRIVATE_FOLDER, replaceFile } from "../../base/os/files.ts";

export const SESSION = "agent-stream";
const LAST_WINDOW = `=${SESSION}:{end}`;
const ATTEMPTS = 5;

/** tmux refuses a command of about twice this. */
const MAX_COMMAND_LENGTH = 8000;

export interface WindowSpec {
  name: string;
  cwd: string;
  command: string[];
  /** Added to the tmux server's environment. */
  env: Record<string, string>;
}

/** Opens a window of our session for the record in `dir`. Its process is the command itself. */
export async function openWindow(spec: WindowSpec, dir: string): Promise<{ pane: TmuxPane; pid: number }> {
  const { name, cwd } = spec;
  const command = shortCommand(spec, dir);
  // A tmux server that was running already has the values of whoever started it.
  const folders = Object.entries(Deno.env.toObject()).filter(([key]) =>
    AGENT_FOLDER_VARIABLES.some((each) => each === key)
  );
  const variables = {
    ...Object.fromEntries(folders),
    PATH: Deno.env.get("PATH") ?? "",
    AGENT_STREAM_HOME: homeFolder(),
    [SEAT_VARIABLE]: dir,
  };
  const window = [
    ...["-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}"],
    ...["-n", name.replaceAll("#", "##").replaceAll(".", "_"), "-c", cwd.replaceAll("#", "##")],
    // `env` becomes the command. With it there is always more than one word, so tmux brings in no shell.
    ...["--", "/usr/bin/env", ...CALLERS_VARIABLES.flatMap((variable) => ["-u", variable])],
    ...Object.entries(variables).map(([variable, value]) => `${variable}=${value}`),
    ...command[0]!.includes("=") ? ["/bin/sh", "-c", 'exec "$0" "$@"'] : [],
    ...command,
  ];
  // In the same breath, so that even a command that exits at once leaves its status to be read.
  const keepStatus = ["set-option", "-w", "-t", LAST_WINDOW, "remain-on-exit", "on"];
  const pipe = await pipeOutput(dir, LAST_WINDOW);
  let problem = "";
  // Another seat may be making the session, or the last one closing it, at this very moment.
  for (let attempt = 0; attempt < ATTEMPTS; await sleep(50 * attempt++)) {
    const usual = await tmux(null, ["start-server"], ["show-options", "-gv", "default-size"]);
    const size = usual.ok && usual.text !== TMUX_DEFAULT_SIZE ? usual.text : DETACHED_SIZE;
    const [columns = "", rows = ""] = size.split("x");
    const exists = (await tmux(null, ["set-option", "-t", `=${SESSION}:`, "default-size", size])).ok;
    const open = exists
      ? ["new-window", "-a", "-t", LAST_WINDOW]
      : ["new-session", "-s", SESSION, "-x", columns, "-y", rows];
    const { text } = await tmux(
      null,
      [...open, ...window],
      keepStatus,
      tagWindow(LAST_WINDOW, name, dir),
      ...pipe ? [pipe] : [],
    );
    const [, id, pid, socket] = /^(%\d+) (\d+) (.+)$/m.exec(text) ?? [];
    if (id && socket) return { pane: { socket, id }, pid: Number(pid) };
    problem = text;
  }
  throw new UserError(`tmux could not open a window: ${quoted(problem)}. Check that \`tmux new\` works.`, 1);
}

/** The value that a new window of our session would get from tmux. */
export async function readServerVariable(name: string): Promise<string | undefined> {
  const ofSession = await tmux(null, ["show-environment", "-t", `=${SESSION}`, name]);
  const { ok, text } = ofSession.ok ? ofSession : await tmux(null, ["start-server"], ["show-environment", "-g", name]);
  return ok && text.startsWith(`${name}=`) ? text.slice(name.length + 1) : undefined;
}

/** The variables that a new window gets from tmux: the server's, and our session's. */
export async function readServerEnvironments(): Promise<Record<string, string>[]> {
  const replies = await Promise.all(
    [["-g"], ["-t", `=${SESSION}`]].map((scope) => tmux(null, ["show-environment", "-s", ...scope])),
  );
  return replies.map(({ text }) =>
    Object.fromEntries(
      [...text.matchAll(/^(\w+)="((?:[^"\\]|\\.)*)"; export/gms)].map((
        [, name, value],
      ) => [name, value!.replace(/\\(.)/gs, "$1")]),
    )
  );
}

/** A long command goes by way of a script, and so do variables, which must not show in `ps`. It deletes itself. */
function shortCommand({ command, env }: WindowSpec, dir: string): string[] {
  const exports = Object.entries(env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `command export ${name}=${shellWord(value)}\n`);
  if (exports.length === 0 && new TextEncoder().encode(command.join(" ")).length < MAX_COMMAND_LENGTH) return command;
  const script = `${recordPath(dir, "agentFiles")}/start.sh`;
  Deno.mkdirSync(dirname(script), { recursive: true, mode: PRIVATE_FOLDER });
  replaceFile(script, `rm -f "$0"\n${exports.join("")}exec ${command.map(shellWord).join(" ")}\n`);
  return ["/bin/sh", script];
}
