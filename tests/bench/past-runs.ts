/** A history of ended runs for the benchmarks: copies of one real record, five minutes apart, as if of 500 seats. */
import { timestamp } from "../../src/model/state/run-state.ts";
import { newRunId } from "../../src/store/record/run-id.ts";
import { projectRoot, type Sandbox } from "../support/cli.ts";

export const PLAN = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
const NAMES = 500;
const EVERY_MS = 300_000;

export async function plantPastRuns(box: Sandbox, runs: string, count: number): Promise<void> {
  const model = box.path("model");
  Deno.mkdirSync(model, { recursive: true });
  if ([...Deno.readDirSync(model)].length === 0) {
    box.script("claude", `cat "${PLAN}"`);
    await box.run(["run", "--dir", model, "--agent", "claude", "write the plan"]);
  }
  const [header, state] = ["header", "state"].map((file) => JSON.parse(box.read(model, `${file}.json`)));
  for (let n = 0; n < count; n++) {
    const time = Date.now() - (n + 1) * EVERY_MS;
    const [id, name, at] = [newRunId(time), `job-${n % NAMES}`, timestamp(time)];
    const times = { started_at: at, updated_at: at, ended_at: at };
    box.write(
      `${runs}/${id}/header.json`,
      JSON.stringify({ ...header, id, name, dir: `${runs}/${id}`, seat: true, created: at }),
    );
    box.write(`${runs}/${id}/timing.txt`, `0 ${time}\n`);
    const ended = { ...state, id, name, session: crypto.randomUUID(), ...times };
    Deno.utimeSync(box.write(`${runs}/${id}/state.json`, JSON.stringify(ended)), time / 1000, time / 1000);
  }
}
