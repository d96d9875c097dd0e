import { LocalMachine } from "../machines/local-machine.ts";
import { OneRun } from "../machines/one-run.ts";
import { locateRun } from "../record/locate.ts";

/** The run that a user means by a RUN argument. */
export function openRun(wanted: string): Promise<OneRun> {
  return Promise.resolve(new OneRun(new LocalMachine([locateRun(wanted)], { keepsJson: true })));
}
