import assert from "node:assert/strict";
import type { TodoStatus } from "../../../src/model/activity/activity.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { backgroundLevel, backgroundRow } from "../../../src/ui/theme/background.ts";
import { gauge } from "../../../src/ui/theme/gauge.ts";
import { BACKGROUNDS, GAUGES } from "../../../src/ui/theme/theme.ts";
import { stateAfter } from "../cards/samples.ts";
import { fixtureLook, uncoloured } from "./samples.ts";

const HALF: TodoStatus[] = ["done", "dropped", "active", "pending"];
const SCENE = { width: 20, row: 0, seed: 7, frame: 0, level: 0.5 };

const drawn = (kind: string, plan: TodoStatus[], columns: number) =>
  uncoloured(gauge(plan, columns, fixtureLook({ gauge: kind }), 2));
const sky = (kind: string, scene = {}) =>
  uncoloured(backgroundRow({ ...SCENE, ...scene }, fixtureLook({ background: { kind, density: 5 } })));

Deno.test("each gauge counts done and dropped items as finished", () => {
  assert.equal(drawn("trajectory", HALF, 30), "●==–--▸--○");
  assert.equal(drawn("trajectory", HALF, 9), "====▸----");
  assert.equal(drawn("exposure", HALF, 8), "####o___");
  assert.equal(drawn("dimension", HALF, 16), "|<== 2 of 4 ==>|");
  assert.equal(drawn("fill", HALF, 10), "[●●●●○○○○]");
});

Deno.test("a gauge fits its columns, and only a finished plan looks finished", () => {
  for (const kind of GAUGES) {
    for (const total of [1, 7, 500]) {
      const finished: TodoStatus[] = Array(total).fill("done");
      for (const columns of [3, 5, 16, 30]) {
        const nearly = drawn(kind, finished.with(-1, "active"), columns);
        assert.ok(displayWidth(nearly) <= columns, nearly);
        if (nearly !== "") assert.notEqual(nearly, drawn(kind, finished, columns));
      }
    }
  }
});

Deno.test("a background fills its row and is the same when redrawn", () => {
  for (const kind of BACKGROUNDS) {
    assert.equal(displayWidth(sky(kind)), kind === "none" ? 0 : 20);
    assert.equal(sky(kind), sky(kind));
  }
  assert.equal(backgroundRow(SCENE, fixtureLook({ glyphs: {} })), null);
});

Deno.test("each background draws its own pattern", () => {
  assert.equal(sky("grid"), "*    .    *    .    ");
  assert.equal(sky("grid", { row: 1 }), ".         .         ");
  assert.equal(sky("belt"), "*____*____.____.____");
  assert.equal(sky("belt", { frame: 1 }), "_*____*____.____.___");
  assert.match(sky("meters", { level: 1 }), /^([o#] )+$/);
  assert.match(sky("meters", { level: 0 }), /^([_o] )+$/);
  const count = (row: string, glyphs: RegExp) => row.match(glyphs)?.length ?? 0;
  const stars = count(sky("stars", { width: 1000 }), /[.*]/g);
  assert.ok(stars > 150 && stars < 250, `${stars} stars`);
  assert.notEqual(sky("stars"), sky("stars", { seed: 8 }));
  const tails = (level: number) => count(sky("trails", { width: 200, level }), /_/g);
  assert.ok(tails(1) > tails(0) && tails(0) > 0);
});

Deno.test("a background's level follows time, change or the plan", () => {
  const state = stateAfter("[todo] 1/4 done x\n");
  const level = (kind: string) => backgroundLevel(state, 3 * 3600, 2500, fixtureLook({ background: { kind } }));
  assert.deepEqual(["trails", "meters", "belt", "stars"].map(level), [0.5, 0.75, 0.25, 0]);
});

Deno.test("the terminal's depth picks a colour, falling back to a lower one", () => {
  const paints = (["truecolor", "256", "16"] as const).map((depth) => fixtureLook({}, { depth }).paint);
  assert.deepEqual(paints.map(({ accent }) => accent("x").split("m")[0]), [
    "\x1b[38;2;51;102;204",
    "\x1b[38;5;33",
    "\x1b[36",
  ]);
  for (const { egg } of paints) assert.equal(egg("x"), "\x1b[35mx\x1b[0m");
});
