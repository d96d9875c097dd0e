import type { WorkerSpec } from "../../base/processes/worker.ts";
import { recordPath } from "../../store/record/layout.ts";
import { JsonRenderer } from "../../agents/decode/json-renderer.ts";
import type { Renderer } from "../../agents/decode/renderer.ts";
import type { LoggedRequest } from "../../model/state/requests.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { replaceFile } from "../../base/os/files.ts";
import { type TwoWaySpec, TwoWayWorker } from "./two-way-worker.ts";
import type { RunPlan } from "./plan-run.ts";
import { type RunningWorker, startOneWay } from "./running-worker.ts";

type Events = Pick<WorkerSpec, "onStdout" | "onStderr"> & Pick<TwoWaySpec, "onSent" | "onTold" | "onLinger">;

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
  const onAsked = (asked: LoggedRequest[]): void => {
    try {
      replaceFile(recordPath(header.dir, "requests"), `${JSON.stringify(asked)}\n`);
    } catch {
      // The request still shows in the display and the state, in short.
    }
  };
  return new TwoWayWorker({ worker, renderer, dialogue, permission, graceMs: lingerMs, onAsked, ...talk });
}
