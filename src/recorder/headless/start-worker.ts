import { Worker, type WorkerSpec } from "../../base/processes/worker.ts";
import { JsonRenderer } from "../../agents/decode/json-renderer.ts";
import type { Renderer } from "../../agents/decode/renderer.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { type RunningWorker, type TwoWaySpec, TwoWayWorker } from "./two-way-worker.ts";
import type { RunPlan } from "./plan-run.ts";

type Events =
  & Pick<WorkerSpec, "onStdout" | "onStderr">
  & Pick<TwoWaySpec, "log" | "onSent" | "onTold" | "grace" | "onLinger">;

/** Starts a run's worker, in a conversation if its agent is one that is talked to. */
export function startWorker({ header, launch, lingerMs }: RunPlan, renderer: Renderer, events: Events): RunningWorker {
  const { onStdout, onStderr, ...talk } = events;
  const defaults = Object.entries(launch.env ?? {}).filter(([name]) => !Deno.env.has(name));
  const worker = {
    command: launch.command,
    cwd: header.cwd,
    env: { ...Object.fromEntries(defaults), AGENT_STREAM_PARENT: header.dir, run: header.dir },
    mergesOutput: header.format === TEXT_FORMAT,
    onStdout,
    onStderr,
  };
  const { dialogue } = launch;
  const { permission } = header;
  if (!dialogue || !permission || !(renderer instanceof JsonRenderer)) return startOneWay(worker, launch.stdin);
  return new TwoWayWorker({ worker, renderer, dialogue, permission, graceMs: lingerMs, ...talk });
}

/** Starts a worker that at most gets its task on stdin. */
export function startOneWay(spec: Omit<WorkerSpec, "takesInput">, stdin?: string): RunningWorker {
  const worker = new Worker({ ...spec, takesInput: stdin !== undefined });
  if (stdin !== undefined) worker.send(stdin);
  worker.closeInput();
  return { worker, finished: worker.finished, stop: () => worker.stop() };
}
