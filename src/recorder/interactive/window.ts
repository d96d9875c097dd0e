// Reading and typing into the tmux pane of an interactive agent.

import type { SavedState, TmuxPane } from "./saved-state.ts";
import { tmux, tmuxWithInput } from "./tmux-client.ts";
import { ancestry, isRunning } from "../../base/processes/lookup.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import { sleep } from "../../base/os/time.ts";
import { quoted, UserError } from "../../base/os/errors.ts";

const PASTE_PAUSE_MS = 400;
/** Beyond this, pasting line by line would take too long. */
const MAX_JOINED_LINES = 200;
const PIECE_LENGTH = 500;

/** An agent's pane, if it has one and is still in it. A new tmux server reuses pane ids, so the process must match. */
export async function findPane(saved: SavedState): Promise<TmuxPane | null> {
  const pane = saved.pane ?? saved.borrowedPane;
  if (!pane) return null;
  const { ok, text } = await tmux(pane.socket, ["display-message", "-p", "-t", pane.id, "#{pane_pid}"]);
  const isThere = Number(text) === saved.agent.pid ||
    (isRunning(saved.agent) && ancestry(saved.agent.pid).some(({ pid }) => pid === Number(text)));
  return ok && isThere ? pane : null;
}

/** The pane that this process was started in, as a hook inherits it. */
export function inheritedPane(): TmuxPane | undefined {
  const socket = Deno.env.get("TMUX")?.replace(/,[^,]*,[^,]*$/, "");
  const id = Deno.env.get("TMUX_PANE");
  return socket && id && /^%\d+$/.test(id) ? { socket, id } : undefined;
}

/** What a pane shows now, as plain text. Null if tmux cannot tell. */
export async function captureScreen({ socket, id }: TmuxPane, typedOnly = false): Promise<string | null> {
  const { ok, text } = await tmux(socket, ["capture-pane", "-p", "-J", ...typedOnly ? ["-e"] : [], "-t", id]);
  return ok ? sanitise(typedOnly ? dropFaintText(text) : text).replace(/ +$/gm, "") : null;
}

function dropFaintText(styled: string): string {
  let [isFaint, isInverse] = [false, false];
  return styled.replace(/\x1b\[([\d;:]*)m|[^\x1b\n]+/g, (text, codes: string | undefined) => {
    if (codes === undefined) return isFaint || isInverse ? "" : text;
    for (const code of codes.replace(/[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";").map(Number)) {
      isFaint = code === 2 || (isFaint && code !== 0 && code !== 22);
      isInverse = code === 7 || (isInverse && code !== 0 && code !== 27);
    }
    return "";
  });
}

/** Whether keys would reach this process, and not a shell that it was suspended from or a program that it opened. */
export async function hasTerminal(pid: number): Promise<boolean> {
  const args = ["-o", "pgid=", "-o", "tpgid=", "-o", "stat=", "-p", String(pid)];
  const { stdout } = await new Deno.Command("ps", { args, stdin: "null" }).output();
  const [group, foreground, state = "T"] = new TextDecoder().decode(stdout).trim().split(/\s+/);
  return group === foreground && !state.startsWith("T");
}

export async function pressKeys({ socket, id }: TmuxPane, keys: readonly string[]): Promise<void> {
  // In copy mode, tmux would take the keys for itself.
  check(await tmux(socket, ["copy-mode", "-q", "-t", id], ["send-keys", "-t", id, ...keys]));
}

/** Pastes text, whole or with a key between its lines, and waits until an Enter would be taken as a key. */
export async function pasteText(pane: TmuxPane, text: string, newline?: string): Promise<void> {
  // An escape in the text could end the paste, and the rest would then be keys.
  const clean = sanitise(text.replace(/\r\n?/g, "\n"));
  const pieces = clean.match(new RegExp(`\n|[^\n]{1,${PIECE_LENGTH}}`, "gu")) ?? [];
  const isJoined = newline !== undefined && pieces.length <= MAX_JOINED_LINES;
  for (const piece of isJoined ? pieces : [clean]) {
    const buffer = `agent-stream-${Deno.pid}`;
    if (isJoined && piece === "\n") await pressKeys(pane, [newline]);
    else {
      const paste = [["copy-mode", "-q", "-t", pane.id], [
        "paste-buffer",
        "-p",
        "-r",
        "-d",
        "-b",
        buffer,
        "-t",
        pane.id,
      ]];
      check(await tmuxWithInput(pane.socket, piece, ["load-buffer", "-b", buffer, "-"], ...paste));
    }
  }
  await sleep(PASTE_PAUSE_MS);
}

function check({ ok, text }: { ok: boolean; text: string }): void {
  if (!ok) throw new UserError(`tmux could not type into its window: ${quoted(text)}.`, 1);
}
