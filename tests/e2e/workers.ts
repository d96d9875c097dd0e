/** Small workers, and ways to read what they leave in the record of the run called "r". */
import assert from "node:assert/strict";
import { type Outcome, projectRoot, type Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

export const PLAN = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
export const RESULT = `echo '{"type":"result","subtype":"success","is_error":false,"result":"All done."}'`;
/** Holds a worker until the test writes the file `go`, or its sandbox is removed. */
export const GATE = `while [ ! -e go ] && [ -d home ]; do sleep 0.05; done`;

export function shell(agent: string, script: string, ...options: string[]): string[] {
  return ["run", "--id", "r", "--agent", agent, ...options, "--", "sh", "-c", script];
}

export const recorded = (box: Sandbox, file: string) => box.read(box.record("r", file));
export const stateOf = (box: Sandbox) => JSON.parse(recorded(box, "state.json"));
export const displayed = (box: Sandbox, text: string) => eventually(() => recorded(box, "display.txt").includes(text));
export const pidIn = (box: Sandbox, file: string) => eventually(() => Number(box.read(file)) || false);

export function assertOneLineError({ code, stderr }: Outcome, status: number, message: RegExp): void {
  assert.match(stderr, /^agent-stream: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.equal(code, status);
}
