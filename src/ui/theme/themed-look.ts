import type { Capabilities } from "../../base/text/capabilities.ts";
import { createPaint, standsOut } from "./colour.ts";
import { dropMisleadingLabels, looksLikeSuccess } from "./label-guard.ts";
import { baseLook, type Look, type Marks, type Paint } from "./look.ts";
import { type Role, ROLES } from "./theme.ts";
import type { Theme } from "./parse-theme.ts";

export type Surface = "pane" | "watcher";

export interface LookOptions {
  surface: Surface;
  motion: boolean;
  eggs: boolean;
}

/** Lays a theme over the base look. */
export function themedLook(theme: Theme, capabilities: Capabilities, { surface, motion, eggs }: LookOptions): Look {
  const base = baseLook(capabilities);
  const { glyphs, words: { header, report, states, columns, ...rows } } = theme;
  const trouble = (word = ""): string => looksLikeSuccess(word, rows.done, rows.result_ok) ? "" : word;
  const paintFor = (role: Role): Paint => {
    const colour = theme.colors[role];
    if (role !== "err" && role !== "warn") return createPaint(colour, capabilities.depth) ?? base.paint[role];
    // A failure drawn in the colour of the background would be a hidden one.
    const shows = standsOut(colour, capabilities.depth);
    return (shows ? createPaint({ ...colour, faint: false }, capabilities.depth) : null) ?? base.paint[role];
  };
  const paint = Object.fromEntries(ROLES.map((role) => [role, paintFor(role)])) as Look["paint"];
  return {
    capabilities,
    paint,
    marks: { ...base.marks, ...pickMarks(theme, surface, base.marks) },
    words: {
      ...base.words,
      ...given(rows),
      error: trouble(rows.error),
      warn: trouble(rows.warn),
      header: { ...base.words.header, ...given(header) },
      report: { ...base.words.report, ...given(report) },
      states: dropMisleadingLabels(states),
      columns: { ...base.words.columns, ...given(columns) },
    },
    decor: {
      name: theme.name,
      motion: motion && surface === "watcher",
      features: theme.features,
      gauge: theme.gauge,
      background: theme.background,
      glyphs: {
        trail: glyphs.trail || "━",
        ahead: glyphs.ahead || "─",
        gaugeOpen: glyphs.gauge_open ?? "[",
        gaugeClose: glyphs.gauge_close ?? "]",
        sky: glyphs.sky ?? [],
        field: glyphs.field?.length ? glyphs.field : [..."░▒▓█"],
        orbit: glyphs.orbit ?? [],
      },
      callsigns: theme.features.callsigns ? theme.callsigns : [],
      runPaints: theme.colors.ships.map((colour) => createPaint(colour, capabilities.depth) ?? paint.accent),
      eggs: eggs ? theme.eggs : {},
    },
  };
}

function pickMarks({ glyphs }: Theme, surface: Surface, base: Marks): Partial<Marks> {
  const { active, lit, pending, dropped, launch, card_open, card_close } = glyphs;
  const everywhere = {
    ...{ active, lit, pending, dropped, launch },
    cardOpen: card_open && `${card_open}─`,
    cardClose: card_close && `${card_close}─`,
  };
  const calm = [glyphs.done, active];
  const alarm = (glyph: string | undefined): string | undefined => calm.includes(glyph) ? undefined : glyph;
  const inWatcher = surface === "pane" ? {} : {
    ...{ step: glyphs.step, separator: glyphs.sep, ellipsis: glyphs.ell, rule: glyphs.rule, side: glyphs.side },
    ...{
      error: alarm(glyphs.error),
      warn: alarm(glyphs.warn),
      wait: alarm(glyphs.wait),
      unknown: alarm(glyphs.unknown),
    },
    done: glyphs.done === base.error ? undefined : glyphs.done,
    divider: glyphs.divider?.length === 1 ? glyphs.divider.repeat(2) : glyphs.divider,
  };
  return Object.fromEntries(Object.entries({ ...everywhere, ...inWatcher }).filter(([, glyph]) => glyph));
}

function given(texts: Readonly<Record<string, string | undefined>>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
