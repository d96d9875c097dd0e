import type { Capabilities } from "../../base/text/capabilities.ts";
import { type Paint, sgr } from "./look.ts";
import type { Colour } from "./parse-theme.ts";

type Depth = Capabilities["depth"];

/** The colour given for this depth, else for the next lower one; nothing is converted. Null when nothing applies. */
export function createPaint(colour: Colour | undefined, depth: Depth): Paint | null {
  const parameters = [colour?.bold && "1", colour?.faint && "2", colour && pickShade(colour, depth)?.sgr].filter(
    Boolean,
  );
  return parameters.length > 0 ? sgr(parameters.join(";")) : null;
}

/** Whether a colour would show on both a dark and a light background: greys and the very dark or pale may not. */
export function standsOut(colour: Colour | undefined, depth: Depth): boolean {
  const rgb = colour && pickShade(colour, depth)?.rgb;
  if (rgb === undefined || Math.max(...rgb) - Math.min(...rgb) < 48) return false;
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => sum + weight * (rgb[at]! / 255) ** 2.2, 0);
  return luminance >= 0.05 && luminance <= 0.8;
}

function pickShade({ hex, ansi256, ansi }: Colour, depth: Depth): { sgr: string; rgb: number[] } | undefined {
  if (depth === "truecolor" && hex !== undefined) {
    const rgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    return { sgr: `38;2;${rgb.join(";")}`, rgb };
  }
  if (depth !== "16" && ansi256 !== undefined) return { sgr: `38;5;${ansi256}`, rgb: roughRgb(ansi256) };
  return ansi === undefined ? undefined : { sgr: String(ansi < 8 ? 30 + ansi : 82 + ansi), rgb: roughRgb(ansi) };
}

/** Approximates a palette colour, closely enough to tell a hue from a grey. */
function roughRgb(index: number): number[] {
  if (index < 16) return [1, 2, 4].map((bit) => index & bit ? 200 : 0);
  if (index >= 232) return [128, 128, 128];
  return [36, 6, 1].map((place) => Math.floor((index - 16) / place) % 6).map((level) => level && 55 + 40 * level);
}
