/** The real side of the sequence test: a home, a git project, a roster, and a stand-in agent that logs what it does. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { type Outcome, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { killTree, liveProcesses } from "../support/processes.ts";

export const SEAT = "seat";

/** Speaks as Claude Code. Its gate is a FIFO, into which the test's orders and the recorder's messages both go. */
const STAND_IN = String.raw`
task=$2 session=session-$$ previous=
for word; do [ "$previous" = --resume ] && session=$word; previous=$word; done
mkfifo "$WORLD/gate-$$"
exec 3<>"$WORLD/gate-$$" 4<&0
say() { echo '{"type":"assistant","message":{"content":[{"type":"text","text":"'"$1"'"}]}}'; }
end() { echo '{"type":"result","num_turns":1,"result":"Over.",'"$1"'}'; exit "$2"; }
echo '{"type":"system","subtype":"init","tools":[],"session_id":"'$session'"}'
say Starting.
case "$*" in *--input-format*)
  read -r task; task=${"$"}{task##*'"content":"'}; task=${"$"}{task%%'"'*}
  cat <&4 >&3 2>/dev/null &
  echo '{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"make"}}}'
esac
echo "$task|$$|$PPID|$AGENT_STREAM_PARENT|$(pwd -P)" >> "$WORLD/starts"
while read -r line <&3; do
  case $line in
    finish) end '"subtype":"success","is_error":false,"terminal_reason":"completed"' 0 ;;
    fail) end '"subtype":"error_during_execution","is_error":true' 1 ;;
    *'"interrupt"'*) end '"subtype":"error_during_execution","is_error":true,"terminal_reason":"aborted_tools"' 0 ;;
    *'"behavior":"allow"'*) say Allowed.; echo allow >> "$WORLD/answers-$$" ;;
    *'"behavior":"deny"'*) say Denied.; echo deny >> "$WORLD/answers-$$" ;;
  esac
done`;

/** One start of the stand-in, in its own words. */
export interface Start {
  task: string;
  worker: number;
  recorder: number;
  id: string;
  cwd: string;
}

export class World {
  readonly box = sandbox();
  /** The command of each process that is ours and has not been seen to end, as process ids are reused. */
  readonly #processes = new Map<number, string>();
  #startsSeen = 0;

  constructor() {
    const { box } = this;
    box.env.WORLD = box.dir;
    box.script("claude", STAND_IN);
    box.write("project/README.md", "A project.\n");
    box.cwd = box.path("project");
    const seat = { name: SEAT, cwd: box.cwd, agent: "claude", task: "the-seat-task" };
    box.write("home/.config/agent-stream/roster.json", JSON.stringify({ seats: [seat] }));
    const commit = "git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm First";
    const git = new Deno.Command("sh", { args: ["-c", commit], cwd: box.cwd, clearEnv: true, env: box.env });
    assert.ok(git.outputSync().success, "git could not make the project");
  }

  /** Runs a command that has to succeed. */
  async must(...args: string[]): Promise<Outcome> {
    const outcome = await this.box.run(args);
    assert.equal(outcome.code, 0, `\`${args.join(" ")}\` exited with ${outcome.code}: ${outcome.stderr}`);
    return outcome;
  }

  starts(): Start[] {
    const starts = this.#lines("starts").map((line) => {
      const [task, worker, recorder, record, cwd] = line.split("|") as [string, string, string, string, string];
      return { task, worker: Number(worker), recorder: Number(recorder), id: basename(record), cwd };
    });
    const fresh = starts.slice(this.#startsSeen).flatMap(({ worker, recorder }) => [worker, recorder]);
    this.#startsSeen = starts.length;
    for (const { pid, command } of fresh.length > 0 ? liveProcesses() : []) {
      if (fresh.includes(pid) && pid !== 1) this.#processes.set(pid, command);
    }
    return starts;
  }

  started(id: string): Promise<Start> {
    return eventually(() => this.starts().find((start) => start.id === id) ?? assert.fail(`${id} never started`));
  }

  answers({ worker }: Start): string[] {
    return this.#lines(`answers-${worker}`);
  }

  order({ worker }: Start, order: "finish" | "fail"): void {
    // Opened for reading too, so that it cannot block.
    using gate = Deno.openSync(this.box.path(`gate-${worker}`), { read: true, write: true });
    gate.writeSync(new TextEncoder().encode(`${order}\n`));
  }

  recordIds(): string[] {
    const runs = this.box.record("");
    return existsSync(runs)
      ? [...Deno.readDirSync(runs)].map(({ name }) => name).filter((name) => name[0] !== ".")
      : [];
  }

  /** The workers and recorders that are alive, according to `ps`. */
  alive(): Set<number> {
    const commands = new Map(liveProcesses().map(({ pid, command }) => [pid, command]));
    for (const [pid, command] of this.#processes) if (commands.get(pid) !== command) this.#processes.delete(pid);
    return new Set(this.#processes.keys());
  }

  async gone(...pids: number[]): Promise<void> {
    await eventually(() => assert.deepEqual([...this.alive().intersection(new Set(pids))], [], "still running"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.starts();
    for (const pid of this.alive()) killTree(pid);
    await this.box[Symbol.asyncDispose]();
  }

  #lines(file: string): string[] {
    return existsSync(this.box.path(file)) ? this.box.read(file).split("\n").slice(0, -1) : [];
  }
}
