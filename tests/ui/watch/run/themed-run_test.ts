import assert from "node:assert/strict";
import { chooseTheme } from "../../../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../../../src/ui/theme/choose-look.ts";
import { HEALTHS, isAlarm } from "../../../../src/model/health/health.ts";
import { pickCallsign } from "../../../../src/ui/theme/callsign.ts";
import { gauge } from "../../../../src/ui/theme/gauge.ts";
import { stripStyles } from "../../../../src/ui/watch/run/wrap-lines.ts";
import { screenOf } from "../../../support/terminal.ts";
import { numbered, openRun } from "./open-run.ts";

const THEMES = ["space", "observatory", "blueprint", "radio", "bottling"];
const STATUSES = ["done", "active", "pending"] as const;
const PLAN = STATUSES.map((status, at) => `[todo] ${at + 1}/3 ${status} item\n`).join("");
const STATE = {
  todos: STATUSES.map((status, at) => ({ n: at + 1, text: "item", status })),
  todo_counts: { total: 3, done: 1 },
  stage: { i: 3, n: 4, name: "sweep" },
  progress: { done: 2, total: 4, source: "stages" },
};

function runLook(theme: string, loudness = "loud") {
  const choice = { ...chooseTheme(null, {}, { theme, loudness }), eggs: true };
  const { look, warning } = chooseLook(choice, { depth: "256", unicode: true, isTerminal: true }, "watcher");
  assert.equal(warning, null);
  return look;
}

const gauges = (text: string) => text.match(/^\S .* {2}.*1\/3$/gm)?.length ?? 0;

for (const theme of THEMES) {
  for (const loudness of ["loud", "balanced", "quiet"]) {
    Deno.test(`the run view in ${theme}, ${loudness}`, async () => {
      const look = runLook(theme, loudness);
      const loud = runLook(theme);
      const themed = loudness !== "quiet";
      const display = `${PLAN}prose\n[step] mending\n[wait] compacting memory\n${PLAN}`;
      using run = openRun(display, STATE, {}, look);
      Object.assign(run.size, { width: 120, height: 44 });
      await run.shows(/telemetry[^]*mending/);
      using screen = await screenOf(run.rows().join("\n"), 120, 44);
      const text = screen.visible().join("\n");
      assert.equal(screen.wrappedRows(), 0);
      assert.equal(text.includes(pickCallsign("run-1", loud)!.text), themed);
      assert.equal(screen.visible()[2]!.includes(stripStyles(gauge(STATUSES, 24, loud, 2)!)), themed);
      assert.equal(gauges(text), themed ? 2 : 0, text);
      assert.equal(text.includes(loud.decor!.eggs.spice!), loudness === "loud");
      assert.equal(screen.visible()[3]!.includes("telemetry"), !themed);
      for (const words of [[look.marks.step, look.words.step, "mending"], [look.words.eta, "3m12s"]]) {
        assert.ok(text.includes(words.filter(Boolean).join(" ")), text);
      }
      const skies = new Set([1, 2, 3].map(() => (run.clock.now += 1000, run.rows()[3])));
      assert.equal(skies.size > 1, loudness === "loud" && theme !== "blueprint");
      for (const width of [20, 50, 200]) {
        for (const height of [1, 6, 12, 24]) Object.assign(run.size, { width, height }), run.rows();
      }

      const ending = { status: "ended", outcome: { kind: "failed", exit: 3 }, counts: { tools: 42 } };
      using ended = openRun("", ending, { health: "failed", open: false, reason: "No." }, look);
      ended.size.width = 160;
      const footer = stripStyles(ended.rows().at(-2)!);
      assert.match(footer, /^\S failed .*exit 3/);
      assert.equal(footer.endsWith(loud.decor!.eggs.answer_42!), loudness === "loud");
    });
  }

  Deno.test(`in ${theme} an alarm keeps its plain word and errors stay in sight`, () => {
    for (const health of HEALTHS.filter(isAlarm)) {
      using run = openRun("", { ...STATE, counts: { errors: 12 } }, { health, needsPerson: true }, runLook(theme));
      for (run.size.width of [20, 40, 60, 200]) {
        assert.match(run.text(), new RegExp(`^\\S ${health}\\b[^]*12 errors`, "i"));
      }
    }
  });
}

Deno.test("no gauge is drawn from a plan whose beginning has not been read", async () => {
  using run = openRun(`${PLAN}${numbered(1, 30_000)}[todo] 2/3 done second\n`, {}, {}, runLook("space"));
  await run.shows(/2\/3 second\n─/);
  run.press("g");
  await run.shows(/line 1\./);
  assert.equal(gauges(run.text()), 1);
});
