import { sliceColumns } from "../../base/text/width.ts";
import type { Look, Paint } from "./look.ts";

export const CALLSIGN_WIDTH = 10;

/** djb2 over UTF-8. It also seeds backgrounds, so a run looks the same on every machine. */
export function hashText(text: string): number {
  return new TextEncoder().encode(text).reduce((hash, byte) => (Math.imul(hash, 33) + byte) >>> 0, 5381);
}

/** A run's name and colour in a theme; null when the theme has no callsigns. */
export function pickCallsign(runId: string, { decor, paint }: Look): { text: string; paint: Paint } | null {
  if (!decor || decor.callsigns.length === 0) return null;
  const hash = hashText(runId);
  const { callsigns, runPaints: ships, eggs } = decor;
  const usual = `${callsigns[hash % callsigns.length]}-${Math.floor(hash / callsigns.length) % 9 + 1}`;
  const text = runId.includes("1701") && eggs.callsign_1701 ? sliceColumns(eggs.callsign_1701, CALLSIGN_WIDTH) : usual;
  return { text: decor.spareCallsign ?? text, paint: ships[hash % ships.length] ?? paint.accent };
}
