/** Draws terminal windows as a PNG. */
import { output } from "../project.ts";
import type { Cell, CellColour } from "./cells.ts";

export interface TerminalWindow {
  title: string;
  rows: Cell[][];
  light?: boolean;
}

interface Scheme {
  backdrop: string;
  text: string;
  frame: string;
  /** The first eight palette colours; the bright ones repeat them. */
  palette: string[];
}

const DARK: Scheme = {
  backdrop: "#14161b",
  text: "#d9dde6",
  frame: "#2b2f39",
  palette: ["#6b7280", "#f0626e", "#58c58a", "#e2b451", "#619ff0", "#c583e8", "#4cc2d9", "#d9dde6"],
};
const LIGHT: Scheme = {
  backdrop: "#ffffff",
  text: "#22252b",
  frame: "#d5d8df",
  palette: ["#6b7280", "#c42b3a", "#1d7f45", "#96690a", "#2160c4", "#8f3fb8", "#0c7c91", "#22252b"],
};

// In pixels. A picture is meant to be shown at about two thirds of its size.
const FONT = 20;
const WIDTH = 12;
const HEIGHT = 26;
const BASELINE = 20;
const MARGIN = 24;
const TITLE_BAR = 42;
const GAP = 20;

/** Terminals draw line and block characters themselves, so that they join up. These are paths within one cell. */
const LINES: Record<string, string> = {
  "─": "M0 13H12",
  "│": "M6 0V26",
  "┌": "M6 26V13H12",
  "└": "M6 0V13H12",
  "╌": "M1 13H5M7 13H11",
  "╭": "M6 26V19Q6 13 12 13",
  "╰": "M6 0V7Q6 13 12 13",
  "━": "M0 12H12M0 14H12",
  "═": "M0 11H12M0 15H12",
};
const BARS = "▁▂▃▄▅▆▇█";
const HALVES = "▌▐";
const SHADES = "░▒▓";

function colourIn(scheme: Scheme, colour: CellColour): string | null {
  if (typeof colour !== "number") return colour;
  if (colour < 16) return scheme.palette[colour % 8]!;
  const cube = [36, 6, 1].map((place) => Math.floor((colour - 16) / place) % 6).map((n) => n && 55 + 40 * n);
  return `rgb(${colour >= 232 ? Array(3).fill(8 + 10 * (colour - 232)) : cube})`;
}

function escaped(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function shape({ text, bold }: Cell, ink: string): string {
  if (LINES[text]) return `<path d="${LINES[text]}" fill="none" stroke="${ink}" stroke-width="2"/>`;
  if (BARS.includes(text)) {
    const height = Math.round(HEIGHT * (BARS.indexOf(text) + 1) / BARS.length);
    return `<rect y="${HEIGHT - height}" width="${WIDTH}" height="${height}" fill="${ink}"/>`;
  }
  if (HALVES.includes(text)) {
    return `<rect x="${HALVES.indexOf(text) * WIDTH / 2}" width="${WIDTH / 2}" height="${HEIGHT}" fill="${ink}"/>`;
  }
  if (SHADES.includes(text)) {
    return `<rect width="${WIDTH}" height="${HEIGHT}" fill="${ink}" opacity="${(SHADES.indexOf(text) + 1) / 4}"/>`;
  }
  return `<text y="${BASELINE}" fill="${ink}"${bold ? ' font-weight="bold"' : ""}>${escaped(text)}</text>`;
}

function drawCell(cell: Cell, x: number, y: number, scheme: Scheme): string {
  const colour = colourIn(scheme, cell.colour) ?? scheme.text;
  const backdrop = colourIn(scheme, cell.backdrop);
  const [ink, paper] = cell.inverse ? [backdrop ?? scheme.backdrop, colour] : [colour, backdrop];
  const parts = (paper ? `<rect width="${WIDTH}" height="${HEIGHT}" fill="${paper}"/>` : "") +
    (cell.text && shape(cell, ink));
  const place = `translate(${MARGIN + x * WIDTH} ${TITLE_BAR + MARGIN / 2 + y * HEIGHT})`;
  return parts && `<g transform="${place}"${cell.faint ? ' opacity="0.58"' : ""}>${parts}</g>`;
}

function drawWindow({ title, rows, light }: TerminalWindow, width: number, height: number): string {
  const scheme = light ? LIGHT : DARK;
  return [
    `<rect x="1" y="1" width="${width - 2}" height="${height - 2}" rx="14" fill="${scheme.backdrop}"`,
    ` stroke="${scheme.frame}" stroke-width="2"/>`,
    ...[0, 1, 2].map((at) => `<circle cx="${MARGIN + 6 + at * 22}" cy="24" r="6" fill="${scheme.frame}"/>`),
    `<text x="${width / 2}" y="30" text-anchor="middle" font-size="16" fill="#7b8190">${escaped(title)}</text>`,
    ...rows.flatMap((row, y) => row.map((cell, x) => drawCell(cell, x, y, scheme))),
  ].join("");
}

/** The windows two to a row, each as large as the largest. */
export async function draw(path: string, windows: TerminalWindow[]): Promise<void> {
  const width = Math.max(...windows.map(({ rows }) => rows[0]!.length)) * WIDTH + 2 * MARGIN;
  const height = Math.max(...windows.map(({ rows }) => rows.length)) * HEIGHT + TITLE_BAR + 1.25 * MARGIN;
  const [across, down] = [Math.min(2, windows.length), Math.ceil(windows.length / 2)];
  const corner = (at: number): string => `${at % 2 * (width + GAP)} ${Math.floor(at / 2) * (height + GAP)}`;
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${across * (width + GAP) - GAP}" height="${
      down * (height + GAP) - GAP
    }"`,
    ` font-family="JetBrains Mono, DejaVu Sans Mono" font-size="${FONT}">`,
    ...windows.map((each, at) => `<g transform="translate(${corner(at)})">${drawWindow(each, width, height)}</g>`),
    "</svg>",
  ].join("");
  const source = await Deno.makeTempFile({ suffix: ".svg" });
  try {
    await Deno.writeTextFile(source, svg);
    await output("rsvg-convert", ["--output", path, source]);
    await output("pngquant", ["--force", "--nofs", "--strip", "--speed=3", "--output", path, path]);
  } finally {
    await Deno.remove(source);
  }
}
