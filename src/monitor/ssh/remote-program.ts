import { INSTALL_PATH } from "../../base/system/install-folders.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import { UserError } from "../../base/os/errors.ts";
import { shellWord } from "../../base/os/programs.ts";
import { FROM_LOGIN } from "../../base/os/self.ts";
import type { SshConnection } from "./connection.ts";
import { GarbledReply } from "./frame.ts";
import { remotePath } from "./scripts.ts";

const MAX_OUTPUT_BYTES = 80 * 1024 * 1024;
/** Longer than a poll's: stopping a run can itself take a quarter of a minute. */
const DEADLINE_MS = 60_000;
/** A login over ssh often leaves out the folders where people put their own programs. */
export const USUAL_FOLDERS = INSTALL_PATH;

/** The commands that may start an agent or a check. The rest are spared the wait for a login shell. */
const STARTS_PROGRAMS: readonly unknown[] = ["run", "send", "queue", "fleet", "merge"];

/** An argument that is a path on the remote side, where `~` means its home. */
export type RemoteArgument = string | { path: string };

export interface ProgramResult {
  code: number;
  stdout: string;
  stderr: string;
}

export class ProgramMissing extends UserError {}

/** agent-stream as installed on another machine. Steering a run needs it; watching one does not. */
export class RemoteProgram {
  readonly #machine: string;
  readonly #bin: string | null;
  readonly #connection: SshConnection;

  constructor(machine: string, bin: string | null, connection: SshConnection) {
    this.#machine = machine;
    this.#bin = bin;
    this.#connection = connection;
  }

  /** Every argument arrives as it is here. Throws a `UserError` when the machine or the program cannot be reached. */
  async run(args: readonly RemoteArgument[], stdin = "", deadlineMs: number = DEADLINE_MS): Promise<ProgramResult> {
    const words = args.map((arg) => typeof arg === "string" ? shellWord(arg) : remotePath(arg.path));
    if (`${words}${stdin}`.includes("\0")) {
      throw new UserError("text with a NUL character cannot be sent to another machine.");
    }
    const bin = this.#word;
    const setting = STARTS_PROGRAMS.includes(args[0]) ? `${FROM_LOGIN}=1 ` : "";
    const marker = crypto.randomUUID();
    const script = `PATH=$PATH:${USUAL_FOLDERS}
command -v ${bin} >/dev/null||{ echo ${marker}missing;exit;}
{ e=$(printf %s ${shellWord(stdin)}|${setting}${bin} ${words.join(" ")} 2>&1 >&3 3>&-);s=$?;} 3>&1
printf '${marker}%s %s' $s "$e"`;
    try {
      return this.#parse(
        new TextDecoder().decode(
          await this.#connection.run(script, { maxBytes: MAX_OUTPUT_BYTES, deadlineMs }),
        ),
        marker,
      );
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`${this.#machine}: ${(error as Error).message}`, 1);
    }
  }

  /** Runs it with this terminal as its own. Resolves to its exit status. */
  async runInTerminal(args: readonly string[]): Promise<number> {
    if (!Deno.stdin.isTerminal()) throw new UserError("attaching needs a terminal. Run it in one.", 1);
    const command = [this.#word, ...args.map(shellWord)].join(" ");
    return await this.#connection.runInTerminal(`PATH=$PATH:${USUAL_FOLDERS};exec ${command}`);
  }

  get #word(): string {
    return this.#bin?.includes("/") ? remotePath(this.#bin) : shellWord(this.#bin ?? "agent-stream");
  }

  #parse(reply: string, marker: string): ProgramResult {
    const [stdout = "", ending = ""] = reply.split(marker);
    if (ending.startsWith("missing")) {
      throw new ProgramMissing(
        `${this.#machine} has no ${
          this.#bin ?? "agent-stream on its PATH"
        }. Install agent-stream there, or set "bin" in the board file.`,
        1,
      );
    }
    const match = /^(\d{1,3}) (.*)$/s.exec(ending);
    if (!match) throw new GarbledReply("the answer is garbled: it has no exit status");
    return { code: Number(match[1]), stdout, stderr: sanitise(match[2]!) };
  }
}
