import assert from "node:assert/strict";
import { chooseTheme, type ThemeFlags } from "../../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../../src/ui/theme/choose-look.ts";
import { parseTheme } from "../../../src/ui/theme/parse-theme.ts";
import { BUILT_IN_THEMES } from "../../../src/ui/theme/find-theme.ts";
import { HEALTHS, isAlarm } from "../../../src/model/health/health.ts";
import type { RunEntry } from "../../../src/monitor/entry.ts";
import { healthStyle } from "../../../src/ui/cards/health-style.ts";
import type { RunState } from "../../../src/model/state/run-state.ts";
import { hashText, pickCallsign } from "../../../src/ui/theme/callsign.ts";
import { HYPERSPACE_KEYS } from "../../../src/ui/theme/easter-eggs.ts";
import { EGGS } from "../../../src/ui/theme/theme.ts";
import { LOUDNESSES } from "../../../src/store/config/project-config.ts";
import { themedLook } from "../../../src/ui/theme/themed-look.ts";
import { runLooks } from "../../../src/ui/watch/run-looks.ts";
import { STARTED } from "../cards/samples.ts";
import { screenOf } from "../../support/terminal.ts";
import { entry, machineNamed, NOW, watching } from "./fleet.ts";

const TERMINAL = { depth: "truecolor", unicode: true, isTerminal: true } as const;
const PLAN = "[todo] 1/2 done read\n[todo] 2/2 active write\n";
const MINUTE = 60_000;
const chosen = (flags: ThemeFlags) => chooseLook(chooseTheme(null, {}, flags), TERMINAL, "watcher").look;
const custom = (theme: object) =>
  themedLook(parseTheme("t.json", { schema: "agent-stream/theme/1", ...theme }), TERMINAL, {
    surface: "watcher",
    motion: true,
    eggs: true,
  });
const everyHealth = () => HEALTHS.map((health, at) => entry(`r${at}`, health, {}, PLAN));

for (const theme of BUILT_IN_THEMES.keys()) {
  Deno.test(`${theme} dresses the fleet at each loudness, and moves only when loud`, async () => {
    for (const loudness of LOUDNESSES) {
      const look = chosen({ theme, loudness });
      const app = watching(120, 30, { look });
      app.poll(everyHealth());
      using screen = await screenOf(app.rows().join("\n"), 120, 30);
      const text = screen.visible().join("\n");
      assert.equal(screen.wrappedRows(), 0);
      assert.equal(text.startsWith("agent-stream"), loudness === "quiet");
      assert.equal(/ 1\/2 +\d/.test(text), loudness === "quiet", "a gauge stands in for the count");
      assert.ok(text.includes(look.words.columns.project) && text.includes(healthStyle("working", look).word));
      if (loudness !== "quiet") assert.ok(screen.styleOf(pickCallsign("r0", look)!.text).colour! > 255);
      const sky = () => app.rows().slice(0, 4).join();
      const before = sky();
      app.wait(1000);
      assert.equal(sky() !== before, loudness === "loud" && theme !== "blueprint", loudness);
    }
  });
}

Deno.test("no theme, width or spinner hides a health that needs a person", () => {
  for (const word of ["done", "", "all is well here"]) {
    const look = custom({
      words: { states: Object.fromEntries(HEALTHS.map((health) => [health, word])) },
      glyphs: { unicode: { orbit: "✓◐" } },
      features: { holding_spinner: true },
    });
    for (const width of [20, 40, 60, 80, 120, 200]) {
      const app = watching(width, 50, { look });
      app.poll(everyHealth());
      for (const health of HEALTHS.filter(isAlarm)) {
        assert.match(app.text(), new RegExp(`^[▌ ] ?[^✓ ] ${health}`, "m"));
        assert.match(app.text(), new RegExp(` 1 ${health}`));
      }
      const marks = [0, 1].map(() => (app.wait(1000), /^▌ ?(\S) blocked/m.exec(app.text())![1]));
      assert.deepEqual(marks.sort(), ["~", "◐"]);
    }
  }
});

Deno.test("a health takes its own word first, then the older key's", () => {
  const look = custom({ words: { states: { running: "a", waiting: "b", blocked: "c", success: "d", exited: "e" } } });
  const words = (["working", "blocked", "done", "unconfirmed", "idle"] as const).map((h) => healthStyle(h, look).full);
  assert.deepEqual(words, ["a", "blocked (c)", "d", "unconfirmed (e)", "idle"]);
});

Deno.test("a row keeps its own theme's callsign and colour, and only a local run's path is followed", async () => {
  const path = Deno.makeTempFileSync({ suffix: ".json" });
  const own = { schema: "agent-stream/theme/1", features: { callsigns: true }, callsigns: { names: ["OWN"] } };
  Deno.writeTextFileSync(path, JSON.stringify(own));
  const look = chosen({});
  const run = (id: string, name: string) => entry(id, "working", { theme: { name, loudness: "loud" } });
  const app = watching(120, 24, { look, runLook: runLooks(look, {}) });
  app.poll([run("a", "radio"), run("b", "missing"), run("c", path), { ...run("d", path), machine: machineNamed("x") }]);
  using screen = await screenOf(app.rows().join("\n"), 120, 24);
  Deno.removeSync(path);
  const radio = pickCallsign("a", chosen({ theme: "radio" }))!;
  using alone = await screenOf(radio.paint(radio.text));
  assert.deepEqual(screen.styleOf(radio.text), alone.styleOf(radio.text));
  const expected = {
    b: pickCallsign("b", look)!.text,
    c: `OWN-${hashText("c") % 9 + 1}`,
    d: pickCallsign("d", look)!.text,
  };
  for (const [id, callsign] of Object.entries(expected)) assert.match(app.text(), new RegExp(`${callsign} .* ${id} `));
});

const eggy = custom({
  eggs: Object.fromEntries(EGGS.map((egg) => [egg, egg === "callsign_1701" ? "FLAG" : `<${egg}>`])),
  features: { callsigns: true },
  callsigns: { names: ["A"] },
});

function eggsOn(current: RunEntry[], history: RunEntry[] = [], later = 0): string {
  const app = watching(160, 24, { look: eggy });
  app.poll(current, history);
  app.wait(later);
  return [...new Set(app.text().match(/(?<=<)\w+(?=>)|FLAG/g))].join();
}

function ended(kind: string, { errors = 0, tools = 1, done = 0, total = 0, ...rest }: Record<string, unknown> = {}) {
  const run = entry(crypto.randomUUID().slice(0, 3), kind === "success" ? "done" : "failed");
  const state = {
    ...{ ...run.state, status: "ended", outcome: { kind }, ended_at: run.state!.started_at, ...rest },
    counts: { ...run.state!.counts, errors, tools },
    todo_counts: { ...run.state!.todo_counts, done, total },
  } as RunState;
  return { ...run, state };
}

Deno.test("row and title eggs appear on their conditions and not before", () => {
  const [a, b] = [entry("a", "working"), entry("b", "working")];
  const waiting = entry("w", "blocked", {}, "[wait] permission: Bash\n");
  const age = NOW - STARTED;
  assert.equal(eggsOn([a, waiting], [], 10 * MINUTE - age - 1), "");
  assert.equal(eggsOn([a, waiting], [], 10 * MINUTE - age), "litany,dark_forest");
  const busy = { ...a, changed: NOW + 29 * MINUTE };
  assert.equal(eggsOn([busy], [], 30 * MINUTE - age - 1), "");
  assert.equal(eggsOn([busy], [], 30 * MINUTE - age), "wallfacer");
  const pair = (gap: number) => [ended("success"), { ...ended("success"), changed: STARTED - gap }];
  assert.equal(eggsOn([a, b], pair(10_000)), "fist_my_bump");
  assert.equal(eggsOn([a, b], pair(10_001)), "");
  assert.equal(eggsOn([], [ended("success")]), "dead_channel");
  assert.equal(eggsOn([]), "");
  assert.equal(eggsOn([entry("x1701", "working")]), "FLAG");
});

Deno.test("an ended run's row carries its egg", () => {
  const cases = {
    sol: ended("success", { elapsed_s: 86_400 }),
    seldon_crisis: ended("failed", { done: 1, total: 2 }),
    bugs: ended("success", { errors: 10 }),
    amaze: ended("success", { done: 5, total: 5 }),
    answer_42: ended("failed", { tools: 42 }),
    seldon_approves: ended("success", { elapsed_s: 3600 }),
    midnight: ended("success", { ended_at: "2026-01-02T12:00:00Z" }),
    "": ended("success", { errors: 9, tools: 41, elapsed_s: 3599 }),
  };
  for (const [egg, run] of Object.entries(cases)) assert.equal(eggsOn([entry("a", "working")], [run]), egg);
});

Deno.test("the hyperspace keys streak the sky for three ticks, and otherwise → opens a run", () => {
  const app = watching(80, 24, { look: eggy });
  app.poll([entry("a", "working")]);
  app.press(...HYPERSPACE_KEYS.slice(0, -1));
  assert.doesNotMatch(app.text(), /hyperspace/);
  app.press("a");
  assert.match(app.text(), /━.* <hyperspace> /);
  app.wait(3000);
  assert.doesNotMatch(app.text(), /hyperspace/);
  assert.equal(app.opened(), null);
  app.press("down", "right");
  assert.equal(app.opened(), "/runs/a");
});

Deno.test("--no-eggs and balanced leave the eggs out", () => {
  for (const flags of [{}, { noEggs: true }, { loudness: "balanced" }]) {
    const app = watching(120, 24, { look: chosen(flags) });
    app.poll([], [ended("success")]);
    assert.equal(app.text().includes(chosen({}).decor!.eggs.dead_channel!), Object.keys(flags).length === 0);
  }
});

Deno.test("a run that is over has no active mark in its gauge, and 150 columns keep the task", () => {
  const look = chosen({ theme: "space" });
  const app = watching(150, 30, { look });
  app.poll(
    (["working", "failed", "crashed", "cancelled"] as const).map((health) =>
      entry(health, health, { task: "Mend it" }, PLAN)
    ),
  );
  const tips = [...app.text().matchAll(/Mend it .*●━(.)/g)].map(([, tip]) => tip);
  assert.deepEqual(tips, [look.marks.error, look.marks.error, look.marks.active, look.marks.pending]);
});
