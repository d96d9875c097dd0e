// Asks the `herdr` program on a machine for the agents of all its sessions.
import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asNumber, asObject, asString, firstText, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { USUAL_FOLDERS } from "../ssh/remote-program.ts";
import { describeError } from "../../base/os/errors.ts";
import { EXIT_NOT_FOUND, shellWord } from "../../base/os/programs.ts";
import { HERDR_AGENT } from "../../model/run-summary.ts";
import type { Shell } from "./shell.ts";

const CALL_DEADLINE_S = 2;
const MAX_SESSIONS = 8;
const EXIT_KILLED = 137;

/** Every text is as Herdr gave it, and so untrusted. */
export interface HerdrAgent {
  terminal: string;
  pane: string | null;
  name: string | null;
  program: string | null;
  title: string | null;
  status: string;
  /** Differs after each change of status. */
  change: number | null;
  /** False when the agent told Herdr its status. */
  readOffScreen: boolean;
  /** The agent's own id for its conversation. */
  conversation: string | null;
}

/** What one session holds, or why that is not known. The default session's name is empty. */
export type SessionList = { session: string } & ({ agents: HerdrAgent[] } | { problem: string });

interface Answer {
  code: number;
  text: string;
}

/** Never rejects. */
export async function listSessions(shell: Shell): Promise<SessionList[]> {
  try {
    const [main, sessions] = await ask(shell, [["agent", "list"], ["session", "list", "--json"]]);
    const names = otherSessions(sessions!);
    const asked = names.slice(0, MAX_SESSIONS);
    const others = await ask(shell, asked.map((name) => ["--session", name, "agent", "list"]));
    return [
      parseList("", main!),
      ...others.map((answer, at) => parseList(asked[at]!, answer)),
      ...names.slice(MAX_SESSIONS).map((session) => ({ session, problem: "there are too many sessions to ask" })),
    ];
  } catch (error) {
    return [{ session: "", problem: describeError(error) }];
  }
}

/** The deadline is kept on the remote side, because one that passed here would cost the machine its ssh connection. */
async function ask(shell: Shell, calls: string[][]): Promise<Answer[]> {
  if (calls.length === 0) return [];
  const marker = crypto.randomUUID();
  const output = await shell(`PATH=$PATH:${USUAL_FOLDERS}
unset HERDR_SOCKET_PATH HERDR_SESSION
ask(){ herdr "$@" 2>&1 & p=$!
{ sleep ${CALL_DEADLINE_S};kill -9 $p;} >/dev/null 2>&1 & w=$!
wait $p;echo "${marker}$?";kill -9 $w;}
{ ${calls.map((args) => `ask ${args.map(shellWord).join(" ")}`).join(";")};} 2>/dev/null`);
  const parts = output.split(new RegExp(`${marker}(\\d+)\n`));
  if (parts.length <= 2 * calls.length) throw new Error("its answer was cut short");
  return calls.map((_, at) => ({ text: parts[2 * at]!, code: Number(parts[2 * at + 1]) }));
}

/** The JSON in an answer, which a warning may come before. */
function extractJson({ text }: Answer): unknown {
  return tryParse(text) ?? tryParse(text.split("\n").findLast((line) => /^[{[]/.test(line)) ?? "");
}

function otherSessions(answer: Answer): string[] {
  const json = extractJson(answer);
  const { sessions, result } = asObject(json);
  const names = asArray(sessions ?? asObject(result).sessions ?? json).flatMap((session) => {
    const { name = session, running, default: isDefault } = asObject(session);
    const isOther = running !== false && isDefault !== true && name !== "default";
    return isOther && typeof name === "string" && /^[^-\p{Cc}]\P{Cc}*$/u.test(name) ? [name] : [];
  });
  return [...new Set(names)];
}

function parseList(session: string, answer: Answer): SessionList {
  const json = asObject(extractJson(answer));
  const { agents } = asObject(json.result);
  if (Array.isArray(agents)) return { session, agents: agents.map(asObject).flatMap(parseAgent) };
  const { code, message } = asObject(json.error ?? json);
  if (code === "server_not_running") return { session, agents: [] };
  if (answer.code === EXIT_NOT_FOUND) return { session, problem: "herdr is not on the PATH there" };
  if (answer.code === EXIT_KILLED) return { session, problem: `it did not answer within ${CALL_DEADLINE_S} s` };
  const said = typeof code === "string" ? [code, asString(message)].filter(Boolean).join(": ") : answer.text;
  return { session, problem: said.trim() ? `it said ${truncateLine(said, 160)}` : "it said nothing" };
}

function parseAgent(row: JsonObject): HerdrAgent[] {
  const terminal = asString(row.terminal_id);
  // Our own runs have records, which know more.
  if (terminal === null || row.agent === HERDR_AGENT) return [];
  return [{
    terminal,
    pane: asString(row.pane_id),
    name: firstText(row.name),
    program: firstText(row.display_agent, row.agent),
    title: firstText(row.title, row.terminal_title_stripped),
    status: asString(row.agent_status) ?? "unknown",
    change: asNumber(row.state_change_seq),
    readOffScreen: row.screen_detection_skipped !== true,
    conversation: asString(asObject(row.agent_session).value),
  }];
}
