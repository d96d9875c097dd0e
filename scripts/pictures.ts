/** deno task pictures [NAME...]: redraws docs/pictures/ from the executable's real output. Linux only. */
import { join } from "node:path";
import { executable } from "../tests/support/cli.ts";
import { eventually } from "../tests/support/eventually.ts";
import { killTree } from "../tests/support/processes.ts";
import { executableUnderTest } from "./build.ts";
import { draw, type TerminalWindow } from "./pictures/draw.ts";
import { CRASHING_JOB, FLEET, LONG_JOB, PORTRAITS } from "./pictures/jobs.ts";
import { drawPage } from "./pictures/page.ts";
import { type Job, Studio } from "./pictures/studio.ts";
import { root, task, TaskError } from "./project.ts";

type Picture = (studio: Studio) => Promise<TerminalWindow[]>;

const PANE_COLUMNS = 72;
const GALLERY_ROWS = 20;

async function startAll(studio: Studio, jobs: Job[]): Promise<void> {
  for (const job of jobs) {
    const run = await studio.start(job);
    if (job.project === CRASHING_JOB.project) killTree(run.pid);
  }
}

async function startFleet(studio: Studio): Promise<void> {
  // Ids in the usual form, but fixed, so that the callsigns are the same each time.
  await startAll(
    studio,
    FLEET.map((job, at) => ({ ...job, id: `20260101-0${at % 10}1500-${(0xa1b2c3d4 + at * 0x7654321).toString(16)}` })),
  );
  await eventually(async () => /stalled/.test((await studio.run(["list"])).stdout), { intervalMs: 1000 });
}

function portrait(job: Job): Picture {
  return async (studio) => {
    const window = { title: job.theme, rows: await studio.pane({ ...job, id: `nightly-${job.id}` }, PANE_COLUMNS) };
    return [window, { ...window, light: true }];
  };
}

const PICTURES: Record<string, Picture> = {
  ...Object.fromEntries(PORTRAITS.map((job) => [job.theme, portrait(job)])),
  async pane(studio) {
    const command = [executable(), "run", "--agent", "demo", "--id", "first-flight"];
    const rows = await studio.printed(command, PANE_COLUMNS + 4, await studio.project("calc", "main", "space"));
    const fold = rows.findIndex((row, at) => at >= rows.length / 2 - 3 && row.every(({ text }) => !text));
    return [
      { title: "agent-stream run --agent demo", rows: rows.slice(0, fold) },
      { title: "continued", rows: rows.slice(fold + 1) },
    ];
  },
  async themes(studio) {
    const windows = [];
    for (const job of [...PORTRAITS, { ...PORTRAITS[0]!, id: "mean", theme: "plain" }]) {
      const rows = await studio.pane({ ...job, id: `nightly-${job.id}` }, PANE_COLUMNS);
      windows.push({ title: job.theme, rows: rows.slice(0, GALLERY_ROWS) });
    }
    return windows;
  },
  async fleet(studio) {
    await startFleet(studio);
    return [{ title: "agent-stream watch", rows: await studio.watched([], 152, 20, /website/) }];
  },
  async report(studio) {
    await startFleet(studio);
    return [{ title: "agent-stream report", rows: await studio.printed([executable(), "report"], 104) }];
  },
  async telemetry(studio) {
    await startAll(studio, [LONG_JOB]);
    const args = ["--theme", LONG_JOB.theme, studio.record(LONG_JOB.id)];
    return [{ title: "agent-stream watch", rows: await studio.watched(args, 104, 34, /epoch 40/) }];
  },
};

await task("pictures", async () => {
  const names = [...Object.keys(PICTURES), "page"];
  const unknown = Deno.args.find((name) => !names.includes(name));
  if (unknown) {
    throw new TaskError(`no picture is called "${unknown}". Choose from ${names.join(", ")}.`);
  }
  if (Deno.build.os !== "linux") throw new TaskError("the runs' clocks are set with libfaketime, which needs Linux.");
  Deno.env.set("AGENT_STREAM_BIN", await executableUnderTest());
  for (const name of Deno.args.length > 0 ? Deno.args : names) {
    await using studio = new Studio();
    const path = `docs/pictures/${name}.png`;
    if (name === "page") await drawPage(join(root, path), studio);
    else await draw(join(root, path), await PICTURES[name]!(studio));
    console.error(`${path}  ${Math.round(Deno.statSync(join(root, path)).size / 1000)} KB`);
  }
});
