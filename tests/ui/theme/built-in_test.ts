import assert from "node:assert/strict";
import { parseTheme } from "../../../src/ui/theme/parse-theme.ts";
import { HEALTHS } from "../../../src/model/health/health.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { standsOut } from "../../../src/ui/theme/colour.ts";
import { EGGS, ROLES } from "../../../src/ui/theme/theme.ts";

const DESIGNS = {
  space: ["stars", "trajectory"],
  observatory: ["trails", "exposure"],
  blueprint: ["grid", "dimension"],
  radio: ["meters", "trajectory"],
  bottling: ["belt", "fill"],
};
const BACKDROPS = ["#14161b", "#ffffff"];

const themes = Object.entries(DESIGNS).map(([name, design]) => {
  const file = JSON.parse(Deno.readTextFileSync(new URL(`../../../themes/${name}.json`, import.meta.url)));
  return { name, design, file, theme: parseTheme(`${name}.json`, file) };
});

const rgbOfHex = (hex: string) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function rgbOfIndex(index: number) {
  if (index >= 232) return Array(3).fill(8 + 10 * (index - 232));
  return [36, 6, 1].map((place) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / place) % 6]!);
}

/** The WCAG 2 contrast ratio. */
function contrast(...pair: number[][]) {
  const luminances = pair.map((rgb) => {
    const [r, g, b] = rgb.map((n) => n / 255).map((n) => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r! + 0.7152 * g! + 0.0722 * b! + 0.05;
  });
  return Math.max(...luminances) / Math.min(...luminances);
}

for (const { name, design, file, theme } of themes) {
  Deno.test(`${name} is legible on dark and light terminals at every depth`, () => {
    // Titles are bold in the terminal's own foreground, which is the only "white" that also works on white.
    assert.deepEqual(theme.colors.title, { bold: true });
    const colours = ROLES.filter((role) => role !== "title").map((role) => theme.colors[role]!);
    for (const { hex, ansi256, ansi, faint } of [...colours, ...theme.colors.ships]) {
      assert.ok(hex && ansi256! >= 16 && ansi !== undefined && !faint, `${hex} has all three depths`);
      assert.ok(![0, 7, 15].includes(ansi), `${hex} is not black or white in 16 colours`);
      for (const backdrop of BACKDROPS) {
        assert.ok(contrast(rgbOfHex(hex), rgbOfHex(backdrop)) >= 3, `${hex} on ${backdrop}`);
        assert.ok(contrast(rgbOfIndex(ansi256!), rgbOfHex(backdrop)) >= 3, `colour ${ansi256} on ${backdrop}`);
      }
    }
    for (const depth of ["truecolor", "256", "16"] as const) {
      assert.ok(standsOut(theme.colors.err, depth) && standsOut(theme.colors.warn, depth), depth);
    }
  });

  Deno.test(`${name} draws with one-column glyphs that no terminal turns into emoji`, () => {
    for (const glyph of Object.values<string>(file.glyphs.unicode).join("")) {
      assert.equal(displayWidth(glyph), 1, glyph);
      assert.doesNotMatch(glyph, /\p{Emoji}/u);
    }
    assert.deepEqual([theme.background.kind, theme.gauge], design);
  });

  Deno.test(`${name} has a short word of its own for every health`, () => {
    const words = [...HEALTHS, "starting", "dialing", "no_signal"].map((key) => theme.words.states[key]);
    for (const word of words) assert.ok(word && displayWidth(word) <= 12, word);
    assert.equal(new Set(words).size, words.length);
  });

  Deno.test(`${name} has every egg, and loses no text to the limits on theme files`, () => {
    assert.deepEqual(Object.keys(theme.eggs).sort(), [...EGGS].sort());
    assert.deepEqual(theme.eggs, file.eggs);
    assert.match(theme.eggs.sol!, /\{sol\}/);
    assert.deepEqual(theme.callsigns, file.callsigns.names);
    const { rows, ...sections } = theme.words;
    assert.deepEqual({ ...rows, ...sections }, file.words);
    assert.equal(theme.eggsDefault, name !== "bottling");
  });
}

Deno.test("no two built-in themes share an accent, a callsign or an egg", () => {
  const all = themes.flatMap(({ theme }) => [
    theme.colors.accent!.hex,
    theme.colors.accent!.ansi256,
    ...theme.callsigns,
    ...Object.values(theme.eggs),
  ]);
  assert.equal(new Set(all).size, all.length);
});
