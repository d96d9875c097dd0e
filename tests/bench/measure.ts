/** Measures whole commands as the operating system accounts for them, children included. */
import assert from "node:assert/strict";
import type { Sandbox } from "../support/cli.ts";

const ROUNDS = Number(Deno.env.get("BENCH_ROUNDS")) || 3;
const MACOS = Deno.build.os === "darwin";

export const MEMORY_TARGET = { under: 70 };

export interface Job {
  command: string[];
  /** Files; both default to the null device. */
  stdin?: string;
  stdout?: string;
  env?: Record<string, string>;
  /** A folder that the command fills, removed afterwards. */
  leaves?: string;
}

export interface Cost {
  /** User plus system time. */
  cpuSeconds: number;
  wallSeconds: number;
  /** The resident peak of the largest process. */
  peakMiB: number;
}

/** One row of the report. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** Measured in the same run, in the same unit. */
  baseline: { name: string; value: number };
  /** At most this many times the baseline, or under this value. Without one the figure is only shown. */
  target?: { ratio: number } | { under: number };
}

/** What a file in groups/ exports as its default. */
export type Group = (box: Sandbox) => Promise<Figure[]>;

export async function measure(box: Sandbox, job: Job): Promise<Cost> {
  const report = box.path("time.txt");
  const time = [
    "/usr/bin/time",
    "-o",
    report,
    ...MACOS ? ["-p", "-l"] : ["-f", "real %e\nuser %U\nsys %S\n%M maximum"],
  ];
  const redirect = [
    "-c",
    'exec <"$1" >"$2"; shift 2; exec "$@"',
    "sh",
    job.stdin ?? "/dev/null",
    job.stdout ?? "/dev/null",
  ];
  const { code, stderr } = await box.run([...redirect, ...time, ...job.command], { program: "sh", env: job.env });
  assert.equal(code, 0, `${job.command.join(" ")} exited ${code}: ${stderr}`);
  if (job.leaves) Deno.removeSync(job.leaves, { recursive: true });
  const text = box.read(report);
  const field = (pattern: RegExp): number => Number(text.match(pattern)?.[1]);
  return {
    cpuSeconds: field(/^user\s+(\S+)/m) + field(/^sys\s+(\S+)/m),
    wallSeconds: field(/^real\s+(\S+)/m),
    peakMiB: field(/(\d+)\s+maximum/) / (MACOS ? 2 ** 20 : 2 ** 10),
  };
}

/**
 * Runs the jobs in turn, several times over, so that a busy moment hits them alike. Times are the best seen, since
 * noise only adds to them; memory is the worst.
 */
export async function compare<Name extends string>(box: Sandbox, jobs: Record<Name, Job>): Promise<Record<Name, Cost>> {
  const costs = {} as Record<Name, Cost>;
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of Object.keys(jobs) as Name[]) {
      const cost = await measure(box, jobs[name]);
      const before = costs[name] ?? cost;
      costs[name] = {
        cpuSeconds: Math.min(before.cpuSeconds, cost.cpuSeconds),
        wallSeconds: Math.min(before.wallSeconds, cost.wallSeconds),
        peakMiB: Math.max(before.peakMiB, cost.peakMiB),
      };
    }
  }
  return costs;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share / 100) - 1]!;
}

/** The CPU time so far of a live process and the children that it has waited for. Linux only. */
export function cpuMs(pid: number): number {
  const ticks = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ")[1]!.split(" ").slice(11, 15);
  return 10 * ticks.reduce((sum, each) => sum + Number(each), 0);
}
