// Gemini CLI in a terminal. Hooks cannot be added for one launch, so a seat is told a session id and watched through
// that session's file and its window title. It has no interface for answers or prompts, so those are typed.
import { UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import type { AgentLink, InteractiveAdapter, SeatLaunch, SeatRequest } from "../interactive/adapter.ts";
import { followTurn } from "./follow-turn.ts";
import { identifyHook, translateHook } from "./hooks.ts";
import { type Memory, recall } from "./memory.ts";
import { findStartDialog, findTurnDialog, readDialog, showsEmptyInput, showsInput, showsPermission } from "./screen.ts";
import { withNewSession } from "./new-session.ts";
import { findSessionFile } from "./session-file.ts";

const PROGRAM = /(^|\/)gemini(\.js)?$|\/gemini-cli\/(bundle|dist)\//;
const SESSION_FLAG = /^(-r|--resume|--session-id|--session-file)(?:=(.*))?$/s;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Text that its input box would run rather than send. */
const COMMAND = /^\s*([/!@]|(exit|quit)\s*$)/i;
/** Our own event: an answer closed one dialog, and the next opened with no change of title. */
const NEXT_DIALOG = "agent-stream/next-dialog";
const DRAW_PATIENCE_MS = 5000;

export const adapter: InteractiveAdapter = {
  abilities: { answer: "keys", prompt: "paste" },
  // It starts itself again as a child, with flags for Node before its own path.
  isProgram: ([program = "", ...args]) =>
    PROGRAM.test(program) ||
    (/(^|\/)(node|bun)[\d.]*$/.test(program) && PROGRAM.test(args.find((arg) => !arg.startsWith("-")) ?? "")),
  launch,
  identify: identifyHook,
  translate(event, turns) {
    if (event.type === NEXT_DIALOG) turns.release(({ id }) => id === event.request, "withdrawn");
    else translateHook(event, turns);
  },
  poll(turns, agent) {
    const { resumeFrom } = recall(turns.talk);
    if (resumeFrom) turns.talk.transcript ??= { ...resumeFrom };
    followTurn(turns, agent);
  },
  findDialog: findStartDialog,
  findTurnDialog,
  async answer({ id, key = "" }, { how }, link) {
    if (how !== "allow" && how !== "deny") throw new UserError("its dialog takes only allow or deny.", 1);
    const isSafe = (screen: string): boolean => showsPermission(screen, key);
    await waitForScreen(link, isSafe);
    const shown = readDialog(await link.screen())?.join();
    await link.press([how === "allow" ? "1" : "Escape"], isSafe);
    const isOpen = async (): Promise<boolean> => (await link.refresh()).requests.some((each) => each.id === id);
    let isNext = false;
    await waitForScreen(link, async (screen) => {
      isNext = showsPermission(screen, key) && readDialog(screen)?.join() !== shown;
      return isNext || !await isOpen();
    }).catch(() => {});
    if (isNext && await isOpen()) await link.emit({ type: NEXT_DIALOG, request: id });
  },
  async prompt(text, link) {
    if (COMMAND.test(text)) {
      throw new UserError("Gemini would run text that begins with /, ! or @, or is just exit or quit. Reword it.", 1);
    }
    if (!await waitForScreen(link, showsEmptyInput)) {
      throw new UserError(
        "its input box is not empty, or not showing. Attach to it, and send or clear what is there.",
        1,
      );
    }
    // After a backslash Enter adds a line, and after a path it completes it.
    await link.paste(/(\\|@\S*)$/.test(text) ? `${text} ` : text, showsEmptyInput);
    const isPasted = (screen: string): boolean => showsInput(screen, text);
    if (!await waitForScreen(link, isPasted)) {
      throw new UserError("the text was pasted but not sent, since its input box does not show just that.", 1);
    }
    await link.press(["Enter"], isPasted);
    // Until it has got over a paste, which takes longer on a busy machine, Enter only adds a line.
    for (let tries = 0; tries < 2 && !await waitForScreen(link, (screen) => !isPasted(screen)); tries++) {
      await link.press(["Enter"], isPasted).catch(() => {});
    }
  },
  hookSettings: () => import("./install-hooks.ts"),
};

function launch({ command, cwd, resume }: SeatRequest): SeatLaunch {
  const at = command.findIndex((word) => SESSION_FLAG.test(word));
  const [, flag, joined] = SESSION_FLAG.exec(command[at] ?? "") ?? [];
  const next = joined === undefined && command[at + 1]?.startsWith("-") === false ? command[at + 1] : undefined;
  const given = flag ? joined ?? next : undefined;
  const remember = (session: string | undefined): Memory => {
    const file = session ? findSessionFile(session, cwd) : null;
    return { session, resumeFrom: file ? { path: file.path, offset: file.size } : undefined };
  };
  if (flag && resume === null) {
    const isId = flag === "--session-id" || (flag !== "--session-file" && UUID.test(given ?? ""));
    return { command, own: { ...remember(isId ? given : undefined) } };
  }
  // Gemini takes only one of these flags.
  const rest = flag ? command.toSpliced(at, next === undefined ? 1 : 2) : command;
  const session = resume ?? crypto.randomUUID();
  return {
    command: resume ? [...rest, "--resume", session] : withNewSession(rest, session),
    own: { ...remember(session) },
  };
}

/** Gives it a moment to draw what is expected, and resolves to whether it did. */
async function waitForScreen(link: AgentLink, shows: (screen: string) => boolean | Promise<boolean>): Promise<boolean> {
  for (const giveUpAt = Date.now() + DRAW_PATIENCE_MS; Date.now() < giveUpAt; await sleep(150)) {
    if (await shows(await link.screen())) return true;
  }
  return false;
}
