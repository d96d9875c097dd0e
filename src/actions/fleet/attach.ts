import { attachTo } from "../../recorder/interactive/attach.ts";
import { localRuns } from "../../monitor/board-monitor.ts";
import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";

/** Takes the terminal to a running seat's tmux window, or with no name to the fleet's session. */
export async function attachToSeat(name: string | undefined): Promise<number> {
  if (name === undefined) return await attachTo(null);
  const open = (await localRuns()).filter((run) => run.open);
  const run = open.find((each) => each.name === name);
  if (run?.snapshot) return await attachTo({ dir: run.snapshot.dir, label: name });
  const hint = didYouMean(name, open.flatMap((each) => each.name ?? []));
  throw new UserError(
    `no seat called ${quoted(name)} is running.${hint} \`agent-stream fleet up\` starts what is missing.`,
    1,
  );
}
