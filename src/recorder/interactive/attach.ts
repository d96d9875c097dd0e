import { quoted, UserError } from "../../base/os/errors.ts";
import { tmux, tmuxEnvironment, tmuxProgram } from "./tmux-client.ts";
import { readSavedState } from "./saved-state.ts";
import { findPane } from "./window.ts";
import { SESSION } from "./open-window.ts";

/** Takes the user to a run's window, or with null to the session. Resolves to tmux's exit status. */
export async function attachTo(run: { dir: string; label: string } | null): Promise<number> {
  const { socket, target } = run ? await findWindow(run.dir, run.label) : await session();
  const isInside = Deno.env.get("TMUX")?.replace(/,[^,]*,[^,]*$/, "") === socket;
  if (!isInside && !Deno.stdin.isTerminal()) throw new UserError("attaching needs a terminal. Run it in one.", 1);
  const { code } = await new Deno.Command(tmuxProgram(), {
    // A login over ssh may have no locale, and every agent draws with more than ASCII.
    args: ["-u", "-S", socket, isInside ? "switch-client" : "attach-session", "-t", target],
    clearEnv: true,
    env: isInside ? Deno.env.toObject() : tmuxEnvironment(),
    stdin: "inherit",
  }).spawn().status;
  return code;
}

/** The rows that a run's window shows now. They are untrusted text. */
export async function readWindow({ dir, label }: { dir: string; label: string }): Promise<string> {
  const { socket, target } = await findWindow(dir, label);
  // A line before the rows keeps the first one's indent from being trimmed.
  const { ok, text } = await tmux(socket, ["display-message", "-p", "rows"], ["capture-pane", "-p", "-t", target]);
  if (!ok) throw new UserError(`tmux could not read the window of ${quoted(label)}: ${quoted(text)}.`, 1);
  return text.slice("rows\n".length);
}

async function findWindow(dir: string, run: string): Promise<{ socket: string; target: string }> {
  const saved = readSavedState(dir);
  const pane = saved && await findPane(saved);
  if (pane) return { socket: pane.socket, target: pane.id };
  throw new UserError(`${quoted(run)} has no tmux window. \`agent-stream follow ${run}\` shows what it does.`, 1);
}

async function session(): Promise<{ socket: string; target: string }> {
  const { ok, text } = await tmux(null, ["list-windows", "-t", `=${SESSION}`, "-F", "#{socket_path}"]);
  if (ok) return { socket: text.split("\n", 1)[0]!, target: `=${SESSION}` };
  throw new UserError("no interactive seat is running. `agent-stream fleet up` starts what is missing.", 1);
}
