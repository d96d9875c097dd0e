import { asObject, tryParse } from "../../base/json/narrow.ts";
import { decodeStrictly } from "../../base/json/encoding.ts";
import { errorMessage, quoted, UserError } from "../../base/os/errors.ts";
import { basename, dirname } from "../../base/os/paths.ts";
import { shellWord } from "../../base/os/programs.ts";
import { buildName, FROM_LOGIN, selfCommand } from "../../base/os/self.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { tildePath } from "../../base/text/units.ts";
import { FileProblem, MAX_USER_FILE_BYTES, readUserText } from "../../base/user-files/read.ts";
import { USUAL_FOLDERS } from "../../monitor/ssh/remote-program.ts";
import { defaultBoardPath, type MachineConfig } from "../../store/config/board-file.ts";
import { type SharedConfig, withOwnNames, withSettings } from "./config-files.ts";
import type { Executables } from "./executables.ts";
import { type Content, contentOf, type Host } from "./host.ts";
import { rosterFor } from "./roster-copy.ts";
import { copyPath, type Extras, type SetupStep, type Subject } from "./steps.ts";
import type { Survey } from "./survey.ts";

export interface Job extends Extras {
  config: MachineConfig;
  /** Every entry of the board that is this machine. None when there is no board file. */
  entries: readonly MachineConfig[];
  /** What the other machines' rosters call this computer. */
  origin: string;
  executables: Executables;
  shared: SharedConfig;
  /** `sent` is the share of the executable that has gone, from 0 to 1. */
  onProgress(subject: Subject, sent?: number): void;
}

interface FileThere {
  text: string | null;
  isPrivate: boolean;
  inode: number | null;
}

/** Brings one machine up to date, changing only what differs. */
export class MachineSetup {
  readonly #host: Host;
  readonly #survey: Survey;
  readonly #job: Job;
  readonly #steps: SetupStep[] = [];

  constructor(host: Host, survey: Survey, job: Job) {
    this.#host = host;
    this.#survey = survey;
    this.#job = job;
  }

  async run(): Promise<SetupStep[]> {
    // An older program may not understand newer files, so nothing follows a failed upgrade.
    if (!await this.#attempt("program", () => this.#installProgram())) return this.#steps;
    const { config, entries, hooks, timer } = this.#job;
    // Without its name, the roster would give the machine the wrong seats.
    if (entries.length > 0 && !await this.#attempt("name", () => this.#giveName())) return this.#steps;
    if (!config.local) {
      await this.#attempt("roster", () => this.#copyRoster());
      await this.#attempt("notify", () => this.#mergeSettings());
    }
    if (hooks) await this.#attempt("hooks", () => this.#askProgram("hooks"));
    if (timer) await this.#attempt("timer", () => this.#askProgram("timer"));
    return this.#steps;
  }

  async #attempt(subject: Subject, act: () => Promise<void>): Promise<boolean> {
    this.#job.onProgress(subject);
    try {
      await act();
      return true;
    } catch (error) {
      this.#steps.push({ subject, kind: "failed", what: errorMessage(error) });
      return false;
    }
  }

  get #keptProgram(): string | null {
    return this.#job.config.local ? this.#job.executables.keptHere : null;
  }

  async #installProgram(): Promise<void> {
    const subject = "program";
    if (this.#keptProgram) return void this.#steps.push({ subject, kind: "same", what: this.#keptProgram });
    const { system, program: path, programSum, onPath, onPathSum } = this.#survey;
    const where = `${this.#short(path)} (${system})`;
    // So a new roster reaches a machine of another system without a release folder.
    if (this.#job.executables.lacks(system) && await this.#hasThisBuild()) {
      return void this.#steps.push({ subject, kind: "same", what: where });
    }
    const content = await this.#job.executables.for(system);
    // One that is whole but cannot start is replaced too.
    const isSame = programSum === content.sha256 &&
      await this.#host.run(`${shellWord(path)} --version>/dev/null&&printf starts`) === "starts";
    if (isSame) this.#steps.push({ subject, kind: "same", what: where });
    else {
      const copy = `${dirname(path)}/.${basename(path)}.previous`;
      const version = this.#job.dryRun
        ? ""
        : await this.#host.replace({ path, content: this.#counted(content), copy, isProgram: true });
      const what = version ? `${version} in ${where}` : where;
      this.#steps.push({ subject, kind: "changed", what, copy: programSum ? this.#short(copy) : undefined });
    }
    if (onPath && onPath !== path && onPathSum !== content.sha256 && onPathSum !== programSum) {
      const what = `the PATH there may lead to ${quoted(onPath)} first, which is another build. ` +
        `Remove it, or set "bin" in the board file.`;
      this.#steps.push({ subject, kind: "note", what });
    }
  }

  async #hasThisBuild(): Promise<boolean> {
    return await this.#host.run(`${shellWord(this.#survey.program)} setup-here build 2>/dev/null`) ===
      `${buildName()}\n`;
  }

  #counted(content: Content): Content {
    let sent = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (bytes, next) => {
        this.#job.onProgress("program", (sent += bytes.length) / content.size);
        next.enqueue(bytes);
      },
    });
    return { ...content, open: () => content.open().pipeThrough(counter) };
  }

  async #giveName(): Promise<void> {
    const { config, entries } = this.#job;
    const there = await this.#read("board.json");
    const text = withOwnNames(there.text, entries);
    // The user's own board is never rewritten, though a shared home may show it to another machine.
    if (there.text !== null && text !== there.text && (config.local || isOwnBoard(there))) {
      const what = `its board file is this computer's own, which does not call it ${quoted(config.name)}. ` +
        `Give \`fleet\` there --machine ${config.name}.`;
      return void this.#steps.push({ subject: "name", kind: "note", what });
    }
    await this.#write("name", "board.json", there, text, `${config.name}, in `);
  }

  async #copyRoster(): Promise<void> {
    const { shared: { roster }, config, origin } = this.#job;
    const note = (what: string): void => void this.#steps.push({ subject: "roster", kind: "note", what });
    if (roster === null) return note("this computer has no roster to copy");
    const there = await this.#read("roster.json");
    const { text, runsThereToo, dropped } = rosterFor(config.name, roster, there.text, origin);
    await this.#write("roster", "roster.json", there, text);
    if (runsThereToo.length > 0) {
      note(`these name no "machine" in its roster either, so they run there too: ${runsThereToo.join(", ")}`);
    }
    if (dropped.length > 0) {
      note(`its old roster has seats that this one lacks, and nothing will restart them: ${dropped.join(", ")}`);
    }
  }

  async #mergeSettings(): Promise<void> {
    const { settings } = this.#job.shared;
    const keys = Object.keys(settings);
    if (keys.length === 0) {
      return void this.#steps.push({ subject: "notify", kind: "note", what: "this computer has no settings to copy" });
    }
    const there = await this.#read("config.json");
    const text = withSettings(this.#path("config.json"), there.text, settings);
    // The settings may hold secrets, so a file that others can read is replaced even if it says the same.
    await this.#write("notify", "config.json", there, text, `${keys.join(", ")}, in `, !there.isPrivate);
  }

  /** Hooks and timers name the program and depend on the system, so the program there sees to them. */
  async #askProgram(subject: "hooks" | "timer"): Promise<void> {
    const { dryRun, config } = this.#job;
    if (dryRun && this.#steps.some((step) => step.subject === "program" && step.kind === "changed")) {
      return void this.#steps.push({ subject, kind: "changed", what: "whatever the new program finds missing" });
    }
    const program = (this.#keptProgram ? selfCommand() : [this.#survey.program]).map(shellWord).join(" ");
    const setting = config.local ? "" : `PATH=$PATH:${USUAL_FOLDERS} ${FROM_LOGIN}=1 `;
    const reply = await this.#host.run(`${setting}${program} setup-here ${subject}${dryRun ? " --dry-run" : ""} 2>&1`);
    const steps = tryParse(reply.trimEnd().split("\n").at(-1)!);
    if (!Array.isArray(steps)) throw new UserError(`the program there said: ${truncateLine(reply, 300)}`, 1);
    for (const { kind, what, copy, advice } of steps.map(asObject)) {
      const text = (value: unknown): string | undefined => typeof value === "string" ? value : undefined;
      if (kind === "changed") {
        this.#steps.push({ subject, kind, what: `${what}`, copy: text(copy), advice: text(advice) });
      } else if (kind === "same") this.#steps.push({ subject, kind, what: `${what}` });
      else this.#steps.push({ subject, kind: "failed", what: `${what}` });
    }
  }

  async #read(name: string): Promise<FileThere> {
    const path = this.#path(name);
    const reply = await this.#host.run(`f=${shellWord(path)};[ -e "$f" ]||{ echo none;exit;}
[ -f "$f" ]&&[ -r "$f" ]&&ls -Lldi "$f"&&head -c ${MAX_USER_FILE_BYTES + 1} "$f"|base64`);
    if (reply === "none\n") return { text: null, isPrivate: false, inode: null };
    const [, inode, others, encoded] = /^\s*(\d+) -...(.{6}).*\n([\w+/=\s]*)$/.exec(reply) ?? [];
    if (encoded === undefined) throw new FileProblem(path, "cannot be read. It was left as it is.");
    const bytes = Uint8Array.fromBase64(encoded);
    const text = bytes.length > MAX_USER_FILE_BYTES ? null : decodeStrictly(bytes);
    if (text === null) throw new FileProblem(path, "is not UTF-8 text of at most 1 MiB. It was left as it is.");
    return { text, isPrivate: others === "------", inode: Number(inode) };
  }

  async #write(
    subject: Subject,
    name: string,
    there: FileThere,
    text: string,
    label = "",
    force = false,
  ): Promise<void> {
    const path = this.#path(name);
    const what = label + this.#short(path);
    if (text === there.text && !force) return void this.#steps.push({ subject, kind: "same", what });
    const copy = copyPath(path);
    const content = await contentOf(new TextEncoder().encode(text));
    if (!this.#job.dryRun) await this.#host.replace({ path, content, copy });
    this.#steps.push({ subject, kind: "changed", what, copy: there.text === null ? undefined : this.#short(copy) });
  }

  #path(name: string): string {
    return `${this.#survey.configFolder}/${name}`;
  }

  #short(path: string): string {
    return tildePath(path, this.#survey.home);
  }
}

function isOwnBoard({ text, inode }: FileThere): boolean {
  return text === readUserText(defaultBoardPath()) && inode === Deno.statSync(defaultBoardPath()).ino;
}
