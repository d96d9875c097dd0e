/** A sandbox for steering: a stand-in `claude`, short ways to drive runs, and no detached process left behind. */
import assert from "node:assert/strict";
import { type RunOptions, Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { killTree } from "../../support/processes.ts";

/**
 * Speaks Claude's protocol. Each word of its task that starts with `ask-` is a permission request, and `question` is a
 * question. Like the real one, it reports a cost that runs on across a resume.
 */
const CLAUDE = String.raw`
printf '%s\n' "$*" > "$run/arguments"
case "$*" in *--input-format*) read -r task;; *) task=$2;; esac
echo '{"type":"system","subtype":"init","session_id":"s1","model":"m","tools":[]}'
for word in $(echo "$task" | tr -c 'a-z0-9-' ' '); do
  case $word in
    ask-*) call='"tool_name":"Bash","input":{"command":"rm '$word'"}';;
    question) call='"tool_name":"AskUserQuestion","input":{"questions":[{"question":"Which one?","options":[{"label":"sub"},{"label":"mul"}]}]}';;
    *) continue;;
  esac
  echo '{"type":"control_request","request_id":"'$word'","request":{"subtype":"can_use_tool","tool_use_id":"'$word'",'"$call"'}}'
  read -r reply || exit 1
  case $reply in *interrupt*) exit 1;; esac
done
echo x >> "$HOME/turns"
printf '%s\n' '{"type":"assistant","message":{"id":"m1","content":[{"type":"text","text":"# Done\n\n\t**all**  of it"}]}}'
printf '%s\n' '{"type":"result","subtype":"success","is_error":false,"result":"# Done\n\n\t**all**  of it","session_id":"s1","num_turns":1,"total_cost_usd":'$(grep -c x "$HOME/turns")'}'
cat > /dev/null`;

export const ANSWER = "# Done\n\n\t**all**  of it\n";
/** A worker that stays until the test writes the file `go`. It names its process in its record. */
export const HELD = 'echo $$ > "$run/pid"; while [ ! -e go ] && [ -d home ]; do sleep 0.1; done';

export class Crew extends Sandbox {
  #crashed = new Set<string>();

  constructor() {
    super();
    this.script("claude", CLAUDE);
  }

  /** What a command printed, which must have succeeded. */
  async ok(args: string[], options?: RunOptions): Promise<string> {
    const { code, stdout, stderr } = await this.run(args, options);
    assert.deepEqual([code, stderr], [0, ""], stdout);
    return stdout;
  }

  async detached(...args: string[]): Promise<string> {
    return (await this.ok(["run", "--detach", ...args])).trim();
  }

  shell(id: string, script: string, ...options: string[]): Promise<string> {
    return this.detached("--id", id, "--agent", "text", ...options, "--", "sh", "-c", script);
  }

  /** Starts the stand-in under `ask`, and waits for its first request. */
  async asking(id: string, task: string, ...options: string[]): Promise<void> {
    await this.detached("--id", id, "--agent", "claude", "--permission", "ask", ...options, task);
    await this.asked(id, "r1");
  }

  asked(id: string, request: string): Promise<unknown> {
    return eventually(() => this.json(id).requests[0]?.id === request);
  }

  json(id: string, file = "state.json") {
    return JSON.parse(this.read(this.record(id, file)));
  }

  ended(id: string) {
    return eventually(() => this.json(id).status === "ended" && this.json(id));
  }

  /** The decisions that reached the agent, in order. */
  decisions(id: string) {
    return this.read(this.record(id, "sent.jsonl")).trim().split("\n").map((line) => JSON.parse(line))
      .filter(({ type }) => type === "control_response").map(({ response }) => response.response);
  }

  pid(id: string, file = "pid"): Promise<number> {
    return eventually(() => Number(this.read(this.record(id, file))) || false);
  }

  recorder(id: string): number {
    return this.json(id, "heartbeat.json").pid;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    const runs = await Array.fromAsync(Deno.readDir(this.record(""))).catch(() => []);
    for (const { name } of runs) {
      try {
        if (!this.#crashed.has(name)) killTree(this.recorder(name));
      } catch {
        // A run that has ended has no heartbeat.
      }
    }
    await super[Symbol.asyncDispose]();
  }

  /** Kills the recorder alone, once it has noted its worker. */
  async crash(id: string): Promise<void> {
    await eventually(() => this.json(id, "heartbeat.json").worker !== null);
    this.#crashed.add(id);
    Deno.kill(this.recorder(id), "SIGKILL");
  }
}
