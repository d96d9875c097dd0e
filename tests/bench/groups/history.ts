/** What a long history costs: each command among 20,000 ended records, against the same among 2,000. */
import { sleep } from "../../../src/base/os/time.ts";
import { Far } from "../../monitor/ssh/far.ts";
import { executable, type Sandbox } from "../../support/cli.ts";
import { whereIs } from "../../support/sshd.ts";
import { terminal } from "../../support/tmux.ts";
import { compare, cpuMs, type Figure, type Job } from "../measure.ts";
import { plantPastRuns } from "../past-runs.ts";

const SIZES = [2000, 20_000] as const;
/** `time` counts in hundredths of a second, so a job runs its command this many times. */
const REPEATS = 4;
const SCREENS = 5;
/** Changes the runs folder as a new run does. */
const NEW_RUN = 'mkdir "$AGENT_STREAM_HOME/runs/new" && rmdir "$AGENT_STREAM_HOME/runs/new"';
const NO_INDEX = 'rm -rf "$AGENT_STREAM_HOME/index"';

type Env = Record<string, string>;

interface Work {
  args: string[];
  target?: number;
  /** Shell text that runs before each start. */
  before?: string;
  env?: (size: number) => Env;
  repeats?: number;
}

export default async function history(box: Sandbox): Promise<Figure[]> {
  const home = (size: number): Env => ({ AGENT_STREAM_HOME: box.path(`${size}`) });
  for (const size of SIZES) await plantPastRuns(box, box.path(`${size}/runs`), size);
  const names = Array.from({ length: 20 }, (_, n) => `job-${n}`);
  const seats = names.map((name) => ({ name, cwd: box.dir, command: ["true"] }));
  const tick = ["fleet", "up", "--tick", "--roster", box.write("roster.json", JSON.stringify({ seats }))];
  box.write("notifying/agent-stream/config.json", JSON.stringify({ notify: "true" }));
  const works: Record<string, Work> = {
    "wait NAME": { args: ["wait", "job-7"], target: 1.5 },
    "wait, twenty names": { args: ["wait", ...names], target: 1.5 },
    "explain NAME": { args: ["explain", "job-7"], target: 1.5 },
    "completion": { args: ["complete", "--", "wait", "jo"], target: 1.5 },
    "timer tick": { args: tick, target: 1.5 },
    "timer tick that notifies": { args: tick, target: 1.5, env: () => ({ XDG_CONFIG_HOME: box.path("notifying") }) },
    "list": { args: ["list"], target: 2.5 },
    // From here on the runs folder keeps changing.
    "wait NAME after a new run": { args: ["wait", "job-7"], target: 1.5, before: NEW_RUN },
    "send": { args: ["send", "--check", "job-30", "go on"], target: 1.5 },
    "list after a new run": { args: ["list"], target: 2.5, before: NEW_RUN },
    "list with no index": { args: ["list"], before: NO_INDEX, repeats: 1 },
  };
  const canSsh = Deno.build.os === "linux" && whereIs("sshd");
  await using server = canSsh ? await new Far().start() : null;
  const afar = (size: number): Env => {
    const machines = [{ name: "far", root: box.path(`${size}/runs`) }];
    box.write(`board-${size}/agent-stream/board.json`, JSON.stringify({ machines }));
    return { ...server!.env, XDG_CONFIG_HOME: box.path(`board-${size}`) };
  };
  if (server) works["list over ssh"] = { args: ["list", "--board"], target: 2.5, env: afar };
  else console.log("history: the figures for ssh and the board are skipped, since they need Linux and openssh-server");

  // Until then, the newest files are too recent to be indexed.
  await sleep(3000);
  const figures: Figure[] = [];
  for (const [name, { args, target, before = ":", env, repeats = REPEATS }] of Object.entries(works)) {
    const job = (size: number): Job => ({
      command: ["sh", "-ec", `${before}; "$@";`.repeat(repeats), "sh", executable(), ...args],
      env: { ...home(size), ...env?.(size) },
    });
    // The best round counts, so the first one makes the index.
    const { few, many } = await compare(box, { few: job(SIZES[0]), many: job(SIZES[1]) });
    figures.push(figure(name, [few, many].map(({ cpuSeconds }) => 1000 * cpuSeconds / repeats), target));
  }
  if (!server) return figures;
  for (const [name, env] of [["first screen of the board", undefined], ["the same over ssh", afar]] as const) {
    const best = SIZES.map(() => Infinity);
    for (let round = 0; round < SCREENS; round++) {
      for (const [at, size] of SIZES.entries()) {
        best[at] = Math.min(best[at]!, await firstScreenMs(box, { ...home(size), ...env?.(size) }));
      }
    }
    figures.push(figure(name, best, 2.5));
  }
  return figures;
}

async function firstScreenMs(box: Sandbox, env: Env): Promise<number> {
  await using screen = await terminal(box, [executable(), "board"], { columns: 140, rows: 50, env });
  await screen.waitFor(/\d{4} ended/);
  return cpuMs(screen.pid);
}

function figure(name: string, [few, many]: number[], ratio: number | undefined): Figure {
  const baseline = { name: "2,000 records", value: few! };
  return { name: `${name}: CPU`, value: many!, unit: "ms", baseline, target: ratio ? { ratio } : undefined };
}
