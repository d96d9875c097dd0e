import assert from "node:assert/strict";
import { inertJson } from "../../src/base/text/sanitise.ts";
import { readBoardFile } from "../../src/store/config/board-file.ts";
import { chooseTheme } from "../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../src/ui/theme/choose-look.ts";
import { readRosterFile } from "../../src/store/config/roster-file.ts";
import { BUILT_IN_THEMES } from "../../src/ui/theme/find-theme.ts";
import { readUserConfig } from "../../src/store/config/user-config.ts";
import { FileProblem } from "../../src/base/user-files/read.ts";
import { explain } from "../../src/actions/explain.ts";
import { entryJson } from "../../src/monitor/entry.ts";
import { LocalMachine } from "../../src/monitor/local-machine.ts";
import { allEntries, BoardMonitor } from "../../src/monitor/board-monitor.ts";
import { endingCard } from "../../src/ui/cards/ending-card.ts";
import { explanationRows } from "../../src/ui/cards/explanation.ts";
import { headerCard } from "../../src/ui/cards/header-card.ts";
import { Presenter } from "../../src/ui/cards/presenter.ts";
import { SAMPLE_HEADER } from "../../src/ui/cards/preview-samples.ts";
import { hostIdentity } from "../../src/base/processes/host-identity.ts";
import { processFinder } from "../../src/base/processes/process-table.ts";
import { readHeader } from "../../src/store/record/header-file.ts";
import { readState } from "../../src/store/record/status-files.ts";
import { rebuildState } from "../../src/store/record/rebuild.ts";
import { printedTable } from "../../src/ui/watch/printed-table.ts";
import { RunView } from "../../src/ui/watch/run/run-view.ts";
import { activities, stateAfter } from "../ui/cards/samples.ts";
import { sandbox } from "../support/cli.ts";
import { bytesOf } from "../support/replay.ts";
import { entry, watching } from "../ui/watch/fleet.ts";
import { anyContext, TERMINAL } from "./fuzz-looks.ts";
import { assertNoControls, assertOnlyColours, damaged, fuzz, mutatedFile } from "./fuzz-mutate.ts";

const WORK = "[run] claude opus session s\n[todo] 1/2 done a\n[todo] 2/2 active b\n[stage] 3/4 c\n[metric] loss=1 s\n" +
  "[metric] loss=2\n[usage] input=9 output=9 cost_usd=1 context_used=1 context_size=9\n[step] d\nwords\n[tool] Bash ls\n";
const DISPLAYS = [
  WORK,
  `${WORK}[wait] permission: Bash ls\n[asked] r1\n`,
  `${WORK}[error] Bash: no\n[error] result error: no\n[end] failed exit 1 elapsed 9s\n`,
];
const HEARTBEAT = {
  schema: "agent-stream/heartbeat/1",
  ...{ pid: Deno.pid, started: processFinder()(Deno.pid)!.started, ...hostIdentity() },
  ...{ beat: 1, stall_after_s: 300, worker: { pid: Deno.pid, started: "1", token: "t" }, strays: [] },
  ...{ processes: 1, cpu_ms: 1, io_bytes: 1, silent_s: 1, inactive_s: 1 },
};
const REQUESTS = [{ id: "r1", kind: "permission", detail: "ls", asked_ms: 1, closed_ms: null, how: null }];
const HEADER = { ...SAMPLE_HEADER, command: ["a", "b"], agent_args: ["c"], created: "2026-01-01T00:00:00Z" };

fuzz("a damaged record is listed, explained, watched and rebuilt as text and colours", 150, async (dice) => {
  await using box = sandbox();
  const display = dice.pick(DISPLAYS);
  const state = stateAfter(display, { id: "r", name: "n", task: "t", theme: { name: "space", loudness: "loud" } });
  const files = { state, heartbeat: HEARTBEAT, requests: REQUESTS, header: HEADER };
  for (const [name, value] of Object.entries(files)) {
    box.write(`r/${name}.json`, dice.below(4) === 0 ? JSON.stringify(value) : mutatedFile(dice, value));
  }
  box.write("r/display.txt", dice.below(2) === 0 ? display : damaged(dice, bytesOf(display)));
  box.write("r/timing.txt", damaged(dice, bytesOf("0 1767225600000\n40 9999999999999\n20 1\n")));
  const [dir, context, now] = [box.path("r"), anyContext(dice, "watcher"), Date.now()];

  const survey = new BoardMonitor([new LocalMachine([dir], { keepsJson: true })]);
  const [run] = allEntries(await survey.once().finally(() => survey.close()));
  assert.notEqual(run!.health, "done");
  assertNoControls(entryJson(run!) + inertJson(rebuildState(dir)));
  const app = watching(context.width, 30, { look: context.look });
  app.poll([run!]);
  const view = new RunView(run!, context, () => {});
  try {
    const explanation = await explain(run!, now);
    await new Promise((resolve) => setTimeout(resolve));
    assertOnlyColours([
      printedTable([run!], { ...context, now }),
      ...explanationRows(explanation, context),
      ...app.rows(),
      ...view.view(context.width + 40, 40, now),
      headerCard(readHeader(dir), context),
      endingCard(readState(dir).state ?? rebuildState(dir), context),
    ].join("\n"));
  } finally {
    view.close();
  }
});

fuzz("a damaged theme or project config gives a look, and at most a one-line warning", 150, async (dice) => {
  await using box = sandbox();
  const config = { schema: "agent-stream/project/1", theme: "project", loudness: "loud", eggs: true, metrics: ["a"] };
  box.write(".git/HEAD", "ref: refs/heads/main\n");
  box.write(".agent-stream/config.json", dice.below(4) === 0 ? mutatedFile(dice, config) : JSON.stringify(config));
  box.write(".agent-stream/theme.json", mutatedFile(dice, dice.pick([...BUILT_IN_THEMES.values()])));
  const { look, warning } = chooseLook(chooseTheme(box.dir, {}), TERMINAL, dice.pick(["pane", "watcher"]));
  assertNoControls((warning ?? "").replaceAll("\n", "\0"));
  const [context, display] = [{ look, width: 80, home: null }, dice.pick(DISPLAYS)];
  const app = watching(120, 30, { look });
  app.poll([entry("a", "working", {}, WORK), entry("b", "failed", {}, display)]);
  const pane = headerCard(SAMPLE_HEADER, context) + new Presenter(context).push(activities(display));
  assertOnlyColours([pane, endingCard(stateAfter(display), context), ...app.rows()].join("\n"));
});

const SEAT = { name: "a", cwd: "~", agent: "claude", task: "t", restart: "always", agent_args: ["-x"], machine: "m" };
const TYPED_FILES: [(path: string) => unknown, unknown][] = [
  [readBoardFile, { machines: [{ name: "here", local: true }, { name: "b", ssh: "me@b", root: "~/r", bin: "/b" }] }],
  [readRosterFile, { seats: [SEAT, { name: "b", command: ["make"], permission: "deny", interactive: false }] }],
  [readUserConfig, { notify: ["say", "hello"], desktop: true }],
];

fuzz("a damaged board, roster or user config is read, or refused in one line that names it", 600, async (dice) => {
  await using box = sandbox();
  const [read, value] = dice.pick(TYPED_FILES);
  const path = box.write("file.json", mutatedFile(dice, value));
  let problems: string[];
  try {
    problems = [read(path)].flat().flatMap((each) => (each as { problem?: string }).problem ?? []);
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    problems = [error.message];
  }
  for (const problem of problems) {
    assert.ok(problem.startsWith(`${path}: `) && problem.length < 1000, problem);
    assertNoControls(problem.replaceAll("\n", "\0"));
  }
});
