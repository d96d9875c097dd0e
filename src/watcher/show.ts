import type { Survey } from "../machines/survey.ts";
import { print, terminalSize } from "../system/stdio.ts";
import { detectCapabilities } from "../terminal/capabilities.ts";
import { baseLook } from "../theme/look.ts";
import type { WatcherOptions } from "./app.ts";
import { printedFleet } from "./printed-table.ts";

export interface ShowOptions extends Pick<WatcherOptions, "places" | "open"> {
  once?: boolean;
  ascii?: boolean;
}

/** The full-screen app where a terminal can hold one, and otherwise the printed table. */
export async function showFleet(survey: Survey, { once, ascii, places, open }: ShowOptions): Promise<number> {
  const env = Deno.env.toObject();
  const detected = detectCapabilities(env, Deno.stdout.isTerminal());
  const look = baseLook({ ...detected, unicode: detected.unicode && !ascii });
  const home = env.HOME ?? null;
  if (!once && detected.isTerminal && env.TERM !== "dumb") {
    const { runWatcher } = await import("./app.ts");
    return await runWatcher(survey, { look, home, places, open });
  }
  const overview = await survey.once().finally(() => survey.close());
  const width = Math.min(200, Math.max(60, Math.floor(Number(env.COLUMNS)) || (terminalSize()?.columns ?? 120)));
  await print(printedFleet(overview, places, { look, home, width, now: Date.now() }));
  return 0;
}
