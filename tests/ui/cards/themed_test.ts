import assert from "node:assert/strict";
import { chooseTheme } from "../../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../../src/ui/theme/choose-look.ts";
import { BUILT_IN_THEMES } from "../../../src/ui/theme/find-theme.ts";
import { HEALTHS } from "../../../src/model/health/health.ts";
import { endingCard } from "../../../src/ui/cards/ending-card.ts";
import { headerCard } from "../../../src/ui/cards/header-card.ts";
import { healthStyle } from "../../../src/ui/cards/health-style.ts";
import { Presenter } from "../../../src/ui/cards/presenter.ts";
import { themePreview } from "../../../src/ui/cards/theme-preview.ts";
import { SAMPLE_ENDINGS, SAMPLE_HEADER } from "../../../src/ui/cards/preview-samples.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { BASE_WORDS, EGGS, GAUGES, ROLES, ROW_WORDS } from "../../../src/ui/theme/theme.ts";
import { baseLook } from "../../../src/ui/theme/look.ts";
import { LOUDNESSES } from "../../../src/store/config/project-config.ts";
import { screenOf } from "../../support/terminal.ts";
import { FIXTURE, fixtureLook, uncoloured } from "../theme/samples.ts";
import { activities, HOSTILE, stateAfter, WIDE } from "./samples.ts";

const ID = "20260101-120000-0a1b2c3d";
const HEADER = { ...SAMPLE_HEADER, id: ID, task: "Fix it", dir: "/r" };
const RED = 1;
const YELLOW = 3;

const themed = (changes = {}, width = 50) => ({ look: fixtureLook(changes), width, home: null });
const rowsOf = (text: string) => uncoloured(text).trim().split("\n").map((row) => row.trimEnd());
const each = (keys: readonly string[], value: unknown) => Object.fromEntries(keys.map((key) => [key, value]));

function paneOf(pieces: string[], context = themed()) {
  const presenter = new Presenter(context);
  return pieces.map((lines) => presenter.push(activities(lines))).join("") + presenter.end();
}

Deno.test("the launch header counts down to liftoff", () => {
  assert.deepEqual(rowsOf(headerCard(HEADER, themed())), [
    "*    .    *    .    *    .    *    .    *    .",
    "┌─ O-3 claude · solver · main ────────────────────",
    "│ 4  goal  Fix it",
    "│ 3  pad   ~/solver",
    "│ 2  crew  claude · sonnet",
    "│ 1  log   /r/",
    "│ ^ away",
    "└─────────────────────────────────────────────────",
  ]);
  assert.equal(rowsOf(headerCard({ ...HEADER, task: null }, themed()))[2], "│ 3  pad   ~/solver");
  assert.equal(rowsOf(headerCard(HEADER, themed({ features: { callsigns: true } })))[1], "▸ O-3 solver · main");
});

Deno.test("the mission report says all that the base ending does", () => {
  const lines = "[todo] 1/2 done a\n[todo] 2/2 dropped b\n[tool] Bash\n[error] Bash: no\n[error] worse\n" +
    "[usage] input=1000 output=500 cost_usd=0.5\n[run] result success (1ms, 2 denied)\n[end] failed exit 3\n";
  const state = stateAfter(lines, { id: ID, agent: "claude", task: "Fix it" });
  state.outcome!.capture = "failed";
  assert.deepEqual(rowsOf(endingCard(state, themed({}, 80))).slice(0, -2), [
    "┌─ debrief · O-3 claude ".padEnd(80, "─"),
    "│ ✗ Lost  failed · exit 3 (the agent reported success) · 0s",
    "│ ●==–  height 2/2",
    "│ 1 burn · ✗ 2 anomalies · 1 plan item dropped · 2 denied · 1.5k tokens · $0.50",
    "│ goal     Fix it",
    "│ error    earlier: worse",
    "│ capture  failed: the record does not hold all of the worker's output",
    "│ seldon_crisis",
  ]);
});

Deno.test("a crashed run is reported as crashed, even after a good verdict", () => {
  const rows = rowsOf(endingCard(stateAfter("[run] result success\n"), themed(), "The recorder is gone."));
  assert.deepEqual(rows.slice(1, 4), ["│ ✗ crashed · 0s", "│ 0 burns", "│ why  The recorder is gone."]);
});

Deno.test("one gauge of the whole plan follows each block, however the lines are batched", () => {
  const lines = [
    ...["[todo] 1/3 active a\n", "[usage] input=1\n", "[todo] 2/3 pending b\n", "Prose\n"],
    ...["[todo] 1/3 done a\n", "[step] next\n", "[todo] 2/3 done b\n"],
  ];
  assert.deepEqual(rowsOf(paneOf(lines)).filter((row) => row !== ""), [
    ...["── · plan", "│ ▸ 1/3 a", "│ ○ 2/3 b", "│ ▸--○--○  height 0/3", "Prose"],
    ...["── · plan", "│ ● 1/3 a", "│ ●==○--○  height 1/3", "│ now next"],
    ...["── · plan", "│ ● 2/3 b", "│ ●==●==○  height 2/3"],
  ]);
  assert.equal(paneOf([lines.join("")]), paneOf(lines));
  assert.match(uncoloured(paneOf(["[todo] 1/2 done a\n[note] plan removed\n[todo] 2/2 active b\n"])), /height 0\/2\n$/);
});

Deno.test("each built-in theme shows every state at each loudness and depth", async () => {
  for (const theme of BUILT_IN_THEMES.keys()) {
    for (const loudness of LOUDNESSES) {
      for (const [depth, width] of [["16", 40], ["256", 80], ["truecolor", 120]] as const) {
        const capabilities = { depth, unicode: true, isTerminal: true };
        const { look, warning } = chooseLook(chooseTheme(null, {}, { theme, loudness }), capabilities, "pane");
        const which = `${theme} ${loudness} ${depth}`;
        assert.equal(warning, null, which);
        const output = themePreview({ look, width, home: null }, {});
        assert.equal(
          output === themePreview({ look: baseLook(capabilities), width, home: null }, {}),
          loudness === "quiet",
        );
        assert.equal(output.includes("38;2;"), depth === "truecolor" && loudness !== "quiet", which);
        if (depth === "16") assert.ok(!output.includes("38;5;"), which);
        if (loudness !== "loud") assert.deepEqual(look.decor?.eggs ?? {}, {}, which);
        using screen = await screenOf(output, width);
        const text = screen.lines().join("\n");
        for (const ending of [/✓ .*(success|done)/, /✗ .*failed/, /! .*cancelled/, /\? .*ended/, /✗ crashed/]) {
          assert.match(text, ending, which);
        }
        assert.notEqual(screen.styleOf("✗ crashed").colour, null, which);
        if (width > 40) assert.equal(screen.wrappedRows(), 0, which);
      }
    }
  }
});

Deno.test("the longest and nastiest words fit 40 columns and cannot control the terminal", () => {
  for (const text of ["W".repeat(300), WIDE, `${HOSTILE} ${"é\u0301\u0301\u0301 ".repeat(50)}`]) {
    for (const [at, gauge] of GAUGES.entries()) {
      const context = themed({
        gauge,
        features: at === 0 ? { callsigns: true } : FIXTURE.features,
        words: {
          ...each(Object.keys(ROW_WORDS), text),
          header: each(Object.keys(BASE_WORDS.header), text),
          report: each(Object.keys(BASE_WORDS.report), text),
        },
        callsigns: { names: [text] },
        eggs: each(EGGS, text),
      }, 40);
      const identity = { id: ID, agent: text, task: text };
      const output = uncoloured([
        headerCard({ ...HEADER, ...identity, project: text, cwd: text }, context),
        paneOf(["[todo] 250/500 active x\n"], context),
        ...SAMPLE_ENDINGS.map(({ lines, crash }) =>
          endingCard(stateAfter(`${lines.join("\n")}\n`, identity), context, crash)
        ),
      ].join(""));
      assert.doesNotMatch(output.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
      for (const row of output.split("\n")) assert.ok(displayWidth(row) <= 40, row);
    }
  }
});

Deno.test("no words or colours can hide a failure", async () => {
  const black = { hex: "#000000", ansi256: 16, ansi: 0, faint: true };
  const endings = [["failed", "✗ failed", RED], ["cancelled", "! cancelled", YELLOW], ["unknown", "? ended", YELLOW]];
  for (const word of ["", "done", "Success!", "all ✓", "\u2800", "Landed"]) {
    for (const features of [FIXTURE.features, {}]) {
      const context = themed({
        features,
        colors: each(ROLES, black),
        words: {
          error: word,
          done: "Landed",
          report: { ...each(Object.keys(BASE_WORDS.report), word), success: "Landed" },
          states: { ...each(HEALTHS, word), done: "Landed" },
        },
      });
      const cards = [...endings, ["exited"]].map(([kind]) => endingCard(stateAfter(`[end] ${kind} exit 1\n`), context));
      using screen = await screenOf(paneOf(["[error] disk full\n"], context) + cards.join(""));
      for (const [, text, colour] of [...endings, ["", "✗ disk full", RED], ["", "· exited", null]]) {
        const style = screen.styleOf(text as string);
        assert.deepEqual([style.colour, style.dim], [colour, false], `${text} as "${word}"`);
      }
      for (const health of ["failed", "crashed", "stalled"] as const) {
        assert.equal(healthStyle(health, context.look).word, health);
      }
    }
  }
});

Deno.test("an error colour that is faint or nearly the background gives way", () => {
  const err = (colour: object) => fixtureLook({ colors: { err: colour } }, { depth: "truecolor" }).paint.err("x");
  for (const hex of ["#000080", "#ffffc0", "#808080"]) assert.equal(err({ hex }), "\x1b[31mx\x1b[0m");
  assert.equal(err({ hex: "#ff0000", faint: true }), "\x1b[38;2;255;0;0mx\x1b[0m");
});

Deno.test("a theme's word for a status stands in for the matching health", () => {
  const look = fixtureLook({
    words: { states: { running: "aloft", success: "home", waiting: "hold", blocked: "ask" } },
  });
  const words = (["working", "done", "blocked"] as const).map((health) => healthStyle(health, look).word);
  assert.deepEqual(words, ["aloft", "home", "ask"]);
});

Deno.test("a theme sets an answer apart from the tool above it and the result below", () => {
  const rows = rowsOf(paneOf(["[tool] Bash\n[done] Bash\nFirst\nSecond\n[run] result success\n"]));
  assert.deepEqual(rows.slice(2, -1), ["", "First", "Second", ""]);
});

Deno.test("no theme can colour the unknown health out of sight", () => {
  assert.equal(healthStyle("unknown", fixtureLook({})).paint("unknown"), "unknown");
});
