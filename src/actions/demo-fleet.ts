// A pretend fleet for `serve --demo`: real recorders around scripts, in a folder that is thrown away afterwards.
import { demoCast, type DemoRun, PROJECT_FILE, STAND_IN, STAND_IN_NAME } from "../agents/demo/cast.ts";
import { UserError } from "../base/os/errors.ts";
import { shellWord } from "../base/os/programs.ts";
import { pollUntil } from "../base/os/time.ts";
import { sendSignal } from "../base/processes/process-tree.ts";
import { localRuns } from "../monitor/board-monitor.ts";
import { startDetached } from "../recorder/headless/detach.ts";
import { runsFolder } from "../store/record/layout.ts";
import { newRunId } from "../store/record/run-id.ts";
import { readHeartbeat } from "../store/record/status-files.ts";
import { stopRun } from "./control/stop.ts";

/** Ends the runs of a demo that was killed before it could. */
const LONGEST_MS = 12 * 3_600_000;
const OFFLINE_SSH = "echo 'ssh: connect to host attic port 22: Operation timed out' >&2; exit 255\n";

export class DemoFleet implements AsyncDisposable {
  readonly #folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "agent-stream-demo-" }));
  readonly boardFile = `${this.#folder}/board.json`;
  readonly #project = `${this.#folder}/shop`;
  readonly #standIn = `${this.#folder}/bin/${STAND_IN_NAME}`;
  readonly #roots: Record<string, string>;
  #starting: Promise<unknown> = Promise.resolve();

  /** From here on this process knows only the demo's home and config, so it reads and tells nothing of the user's. */
  constructor() {
    const folder = this.#folder;
    for (const name of Object.keys(Deno.env.toObject())) {
      if (/^(AGENT_STREAM_|HERDR_|GIT_|TMUX)/.test(name)) Deno.env.delete(name);
    }
    const env = {
      AGENT_STREAM_HOME: `${folder}/home`,
      AGENT_STREAM_SSH: `sh ${shellWord(`${folder}/ssh`)}`,
      AGENT_STREAM_STAY_AWAKE: "0",
      XDG_CONFIG_HOME: `${folder}/config`,
      GIT_CONFIG_GLOBAL: `${folder}/gitconfig`,
      GIT_CONFIG_NOSYSTEM: "1",
      PATH: `${folder}/bin:${Deno.env.get("PATH") ?? "/usr/bin:/bin"}`,
      DEMO_PID: String(Deno.pid),
    };
    for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
    this.#roots = { laptop: runsFolder(), studio: `${folder}/studio`, mini: `${folder}/mini` };
    for (const each of [...Object.values(this.#roots), this.#project, `${folder}/bin`]) {
      Deno.mkdirSync(each, { recursive: true });
    }
    const machines = Object.entries(this.#roots).map(([name, root]) => ({ name, root, local: true }));
    Deno.writeTextFileSync(this.boardFile, JSON.stringify({ machines: [...machines, { name: "attic" }] }));
    Deno.writeTextFileSync(`${folder}/ssh`, OFFLINE_SSH);
    Deno.writeTextFileSync(env.GIT_CONFIG_GLOBAL, "[user]\nname = Demo\nemail = demo@example.invalid\n");
    Deno.writeTextFileSync(this.#standIn, STAND_IN, { mode: 0o700 });
    Deno.writeTextFileSync(`${this.#project}/${PROJECT_FILE.name}`, PROJECT_FILE.text);
  }

  start(): Promise<unknown> {
    // Were the stand-in passed over, Send would start the real agent.
    if (!this.#succeeds(`test -x ${shellWord(this.#standIn)}`)) {
      throw new UserError("the demo cannot run programs in the temporary folder. Set TMPDIR to another.", 1);
    }
    const hasGit = this.#succeeds("git init -q -b main && git add . && git commit -qm 'Add up an order'");
    const starts = demoCast(this.#standIn).map((run) => this.#startRun(run, hasGit));
    this.#starting = Promise.allSettled(starts);
    return Promise.all(starts);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#starting;
    const runs = (await Promise.all(Object.values(this.#roots).map((root) => localRuns(root)))).flat();
    await Promise.allSettled(runs.map((run) => stopRun(run)));
    // A recorder may still be writing its last file.
    await pollUntil(() => this.#succeeds(`rm -rf ${shellWord(this.#folder)}`, "/"), 3000);
  }

  async #startRun({ machine, spec, fate }: DemoRun, hasGit: boolean): Promise<void> {
    const id = newRunId(Date.now());
    const dir = `${this.#roots[machine]}/${id}`;
    const worktree = hasGit && spec.worktree;
    await startDetached({ ...spec, id, dir, worktree, cwd: this.#project, timeoutMs: LONGEST_MS });
    if (fate === "stop") await stopRun((await localRuns(dir))[0]!);
    if (fate === "crash" && await pollUntil(() => Boolean(readHeartbeat(dir)?.beat.worker), 10_000)) {
      sendSignal(readHeartbeat(dir)!.beat.pid, "SIGKILL");
    }
  }

  #succeeds(script: string, cwd: string = this.#project): boolean {
    return new Deno.Command("sh", { args: ["-c", script], cwd }).outputSync().success;
  }
}
