/** A throw-away home in which scripted workers are run for real, and the terminal is captured. */
import { join } from "node:path";
import { executable, type Running, Sandbox } from "../../tests/support/cli.ts";
import { eventually } from "../../tests/support/eventually.ts";
import { terminal } from "../../tests/support/tmux.ts";
import { exists, output } from "../project.ts";
import { type Cell, cellsOf } from "./cells.ts";

export interface Job {
  id: string;
  project: string;
  branch: string;
  theme: string;
  agent: string;
  model: string;
  task: string;
  /** How long ago the run begins. Its clock is set back with libfaketime, so hours take a moment. */
  minutes: number;
  /** Activity lines. A number moves the clock to that many minutes ago; a line that starts with `$ ` is shell. */
  script: (string | number)[];
  flags?: string[];
}

const TRUECOLOR = { COLORTERM: "truecolor", TERM: "xterm-256color" };

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function offset(minutes: number): string {
  return `-${Math.round(minutes * 60)}`;
}

export class Studio extends Sandbox {
  override cwd = this.home;
  #pids: number[] = [];

  /** Makes a git project in the home folder. */
  async project(name: string, branch: string, theme: string): Promise<string> {
    const folder = join(this.home, name);
    this.write(join(folder, ".agent-stream/config.json"), JSON.stringify({ theme }));
    await output("git", ["init", "-q", "-b", branch, folder]);
    return folder;
  }

  /** Starts a job, and returns once its worker reaches its last step. */
  async start(job: Job): Promise<Running> {
    const printed = this.path(`${job.id}.printed`);
    const script = job.script.toSpliced(-1, 0, `$ sleep 0.4; touch ${quoted(printed)}`);
    const { command: [program, ...args], cwd } = await this.#prepare({ ...job, script });
    const run = this.spawn(args, { program, cwd });
    this.#pids.push(run.pid);
    await eventually(() => exists(printed));
    return run;
  }

  /** The pane of a job, from its header to its ending. */
  async pane(job: Job, columns: number): Promise<Cell[][]> {
    const { command, cwd } = await this.#prepare(job);
    return this.printed(command, columns, cwd);
  }

  /** Everything a command prints on a terminal. */
  async printed(command: string[], columns: number, cwd = this.cwd): Promise<Cell[][]> {
    await using term = await terminal(this, command, { columns, rows: 200, cwd, env: TRUECOLOR });
    this.#pids.push(term.pid);
    await term.exitCode();
    return await cellsOf(await term.capture({ colour: true }), columns);
  }

  /** The watcher's screen, once it shows `expected`. */
  async watched(args: string[], columns: number, rows: number, expected: RegExp): Promise<Cell[][]> {
    await using term = await terminal(this, [executable(), "watch", ...args], { columns, rows, env: TRUECOLOR });
    await term.waitFor(expected);
    return await cellsOf(await term.tmux("capture-pane", "-p", "-e", "-N"), columns);
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    // libfaketime leaves these behind when a process execs or is killed.
    const leftovers = this.#pids.flatMap((pid) => [`/dev/shm/faketime_shm_${pid}`, `/dev/shm/sem.faketime_sem_${pid}`]);
    for (const path of leftovers.filter(exists)) await Deno.remove(path);
  }

  async #prepare(job: Job): Promise<{ command: string[]; cwd: string }> {
    const clock = this.write(`clocks/${job.id}`, offset(job.minutes));
    // The pause lets the recorder stamp the lines so far before the clock moves.
    const steps = job.script.map((step) => {
      if (typeof step === "number") return `sleep 0.4; echo ${offset(step)} > "$CLOCK.new"; mv "$CLOCK.new" "$CLOCK"`;
      return step.startsWith("$ ") ? step.slice(2) : `printf '%s\\n' ${quoted(step)}`;
    });
    const worker = this.script(`worker-${job.id}`, [`CLOCK=${quoted(clock)}`, ...steps].join("\n"));
    const preload = (await output("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"])).trim();
    const command = [
      ...["env", `LD_PRELOAD=${preload}`, `FAKETIME_TIMESTAMP_FILE=${clock}`],
      ...["FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1", "NO_FAKE_STAT=1"],
      ...[executable(), "run", "--id", job.id, "--agent", job.agent, "--model", job.model, "--format", "text"],
      ...[...job.flags ?? [], "--task", job.task, "--", "env", "-u", "LD_PRELOAD", worker],
    ];
    return { command, cwd: await this.project(job.project, job.branch, job.theme) };
  }
}
