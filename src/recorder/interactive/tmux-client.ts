import { UserError } from "../../base/os/errors.ts";
import { findProgram } from "../../base/os/programs.ts";
import { sleep } from "../../base/os/time.ts";
import type { SavedState, TmuxPane } from "./saved-state.ts";

const REPLY_PATIENCE_MS = 10_000;
const STATUS_PATIENCE_MS = 3000;
/** These say which run, Herdr pane or Claude Code a command was typed in. A seat is in none of them. */
export const CALLERS_VARIABLES = [
  ...["AGENT_STREAM_PARENT", "AGENT_STREAM_TREE", "AGENT_STREAM_SEAT", "AGENT_STREAM_HERDR_PANE", "run"],
  ...["HERDR_ENV", "HERDR_PANE_ID", "HERDR_TAB_ID", "HERDR_WORKSPACE_ID", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"],
];
/** A server that we start would hand these on to every window, and `TMUX` would choose a server by accident. */
const NOT_INHERITED = ["TMUX", "TMUX_PANE", ...CALLERS_VARIABLES];

export function tmuxProgram(): string {
  const found = findProgram("tmux", "/");
  if ("path" in found) return found.path;
  throw new UserError(
    "an interactive seat needs tmux, which is not on the PATH. Install it with your system's tools.",
    1,
  );
}

export function tmuxEnvironment(): Record<string, string> {
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !NOT_INHERITED.includes(name)));
}

/** Runs commands in one go, on the server at `socket` or else the default one. Every word arrives as it is. */
export function tmux(socket: string | null, ...commands: string[][]): Promise<{ ok: boolean; text: string }> {
  return tmuxWithInput(socket, "", ...commands);
}

/** The same, with text on tmux's stdin. */
export async function tmuxWithInput(
  socket: string | null,
  input: string,
  ...commands: string[][]
): Promise<{ ok: boolean; text: string }> {
  const words = commands.flatMap((command) => [";", ...command.map((word) => word.replace(/;$/, "\\;"))]).slice(1);
  const child = new Deno.Command(tmuxProgram(), {
    args: ["-u", ...socket === null ? [] : ["-S", socket], ...words],
    clearEnv: true,
    env: tmuxEnvironment(),
    ...{ stdin: input === "" ? "null" : "piped", stdout: "piped", stderr: "piped" },
    signal: AbortSignal.timeout(REPLY_PATIENCE_MS),
  }).spawn();
  if (input !== "") new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { success, stdout, stderr } = await child.output();
  return { ok: success, text: new TextDecoder().decode(success ? stdout : stderr).trim() };
}

/** What tmux says of a seat's pane; null once it is gone. A new server reuses pane ids, so the process must match. */
export async function askPane({ pane, agent }: SavedState, format: string): Promise<string | null> {
  if (!pane) return null;
  const { ok, text } = await tmux(pane.socket, ["display-message", "-p", "-t", pane.id, `#{pane_pid}:${format}`]);
  return ok && text.startsWith(`${agent.pid}:`) ? text.slice(`${agent.pid}:`.length) : null;
}

/** The exit status of a seat's process that has gone; null if it was killed, or its window went with it. */
export async function exitStatus(saved: SavedState): Promise<number | null> {
  for (const giveUpAt = performance.now() + STATUS_PATIENCE_MS; performance.now() < giveUpAt; await sleep(25)) {
    const said = await askPane(saved, "#{pane_dead_status}/#{pane_dead_signal}");
    if (said !== "/") return said === null || said.startsWith("/") ? null : parseInt(said);
    // tmux can miss a child's death until another child dies.
    await tmux(saved.pane!.socket, ["run-shell", "-b", "true"]);
  }
  return null;
}

/** What a pane showed last, without tmux's own notice of its death. */
export async function lastScreen({ socket, id }: TmuxPane): Promise<string> {
  const { ok, text } = await tmux(socket, ["capture-pane", "-p", "-J", "-S", "-20", "-t", id]);
  return ok ? text.replace(/^Pane is dead.*$/m, "").trim() : "";
}

export async function closeWindow(saved: SavedState): Promise<void> {
  if (await askPane(saved, "") !== null) await tmux(saved.pane!.socket, ["kill-pane", "-t", saved.pane!.id]);
}
