// The theme's colours, for a light page and a dark one.
import type { Theme } from "../../theme/parse-theme.ts";

const USUAL = { accent: "#3f7fe0", ok: "#1f9d55", warn: "#d08700", err: "#e5484d", think: "#8b7fc7" };
/** Luminances at which text is well over 4.5:1 against every ground of the page. */
const LIGHTEST_ON_LIGHT = 0.115;
const DARKEST_ON_DARK = 0.36;

/** A theme is made for one terminal's ground, so each colour keeps its hue and is darkened or paled until it reads. */
export function themeCss(colours: Theme["colors"] | null): string {
  const rules = (towards: number, reads: (luminance: number) => boolean): string =>
    Object.entries(USUAL).map(([role, usual]) => {
      const hex = colours?.[role as keyof typeof USUAL]?.hex ?? usual;
      let rgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      while (!reads(luminance(rgb))) rgb = rgb.map((level) => level + (towards - level) * 0.03);
      return `--${role}:rgb(${rgb.map(Math.round)});`;
    }).join("");
  return `:root{${rules(0, (value) => value <= LIGHTEST_ON_LIGHT)}}\n` +
    `@media (prefers-color-scheme:dark){:root{${rules(255, (value) => value >= DARKEST_ON_DARK)}}}\n`;
}

function luminance(rgb: number[]): number {
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => sum + weight * (rgb[at]! / 255) ** 2.2, 0);
}
