import * as v from "valibot";
import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { printExact } from "../../base/os/stdio.ts";
import { type RunSpec, runSpecSchema } from "../../model/run-spec.ts";
import { CALLERS_VARIABLES } from "../interactive/tmux-client.ts";
import { standaloneRecorder } from "./standalone.ts";
import { spawnSelf } from "../../base/os/self.ts";

export interface Started {
  id: string;
  dir: string;
  warning: string | null;
}

/** Starts a recorder that outlives this process and its terminal. Resolves once the worker has been started. */
export async function startDetached(options: RunSpec, environment?: Record<string, string>): Promise<Started> {
  const child = spawnSelf(["recorder"], "piped", undefined, environment);
  // The options go by a pipe, since a task may be too long for an argument and is nobody else's business.
  await new Blob([JSON.stringify(options)]).stream().pipeTo(child.stdin).catch(() => {});
  let report = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((report += text).endsWith("\n")) break;
  }
  child.unref();
  const { id, dir, warning, error, exitCode } = asObject(tryParse(report));
  if (typeof id === "string" && typeof dir === "string") return { id, dir, warning: asString(warning) };
  if (typeof error !== "string") throw new RecorderDied("the recorder died before it could start the run.", 1);
  throw new UserError(error, Number(exitCode) || 1);
}

export class RecorderDied extends UserError {}

/** The other end of `detach`. */
export async function recordDetached(): Promise<number> {
  const report = (value: object): Promise<void> => printExact(`${JSON.stringify(value)}\n`).catch(() => {});
  try {
    const spec = v.parse(runSpecSchema, await new Response(Deno.stdin.readable).json());
    if (spec.seat) { for (const name of CALLERS_VARIABLES) Deno.env.delete(name); }
    const { recorder, warning } = standaloneRecorder(spec);
    const ended = recorder.run();
    if (recorder.startFailure) {
      await ended;
      throw recorder.startFailure;
    }
    await report({ id: recorder.header.id, dir: recorder.header.dir, warning });
    if (spec.queue) await (await import("../queue-server.ts")).keepQueueServed(ended);
    return (await ended).outcome?.exit ?? 1;
  } catch (error) {
    await report(
      error instanceof UserError ? { error: error.message, exitCode: error.exitCode } : { error: describeError(error) },
    );
    return 1;
  }
}
