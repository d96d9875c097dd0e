// A theme may come from a cloned repository, so nothing in it is trusted to be text, short, or one column wide.
import * as v from "valibot";
import { sanitiseLine } from "../../base/text/sanitise.ts";
import { basename } from "../../base/os/paths.ts";
import { displayWidth, truncateColumns } from "../../base/text/width.ts";
import {
  BACKGROUNDS,
  BASE_WORDS,
  EGGS,
  FEATURES,
  GAUGES,
  GLYPH_LISTS,
  GLYPHS,
  ROLES,
  ROW_WORDS,
  STATE_WORDS,
  THEME_SCHEMA,
} from "./theme.ts";
import { checkSchema, choiceSchema, objectSchema } from "../../base/user-files/read.ts";

const MAX_WORD = 24;
const MAX_PHRASE = 100;
const MAX_CALLSIGN_NAME = 8;
const MAX_LIST = 256;
/** Marks that a failure, a warning or a wait may not be drawn with. */
const CALM_MARKS = /[✓✔☑√🗸+\s\u2800]/u;

type Schema<Output> = v.GenericSchema<unknown, Output>;

function plain(text: string): string {
  // Stacked accents spill over the rows above and below.
  return sanitiseLine(text.slice(0, 2000)).replace(/(\p{M}{2})\p{M}+/gu, "$1").replace(/\p{Cf}(?<!\u200d)/gu, "");
}

function text(columns: number): Schema<string> {
  return v.pipe(v.string(), v.transform((value) => truncateColumns(plain(value).trim(), columns, "…")));
}

function whole(least: number, most: number): Schema<number> {
  const message = `must be a whole number ${most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`}.`;
  return v.pipe(v.number(), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

function each<Key extends string, Output>(
  keys: readonly Key[],
  schema: Schema<Output>,
): Record<Key, v.OptionalSchema<Schema<Output>, undefined>> {
  return v.entriesFromList(keys, v.optional(schema));
}

function section<Entries extends v.ObjectEntries>(entries: Entries): ReturnType<typeof objectSchema<Entries>> {
  return v.optional(objectSchema(entries), {});
}

function list<Output>(item: Schema<Output>): Schema<Output[]> {
  return v.optional(v.pipe(v.array(item), v.maxLength(MAX_LIST, `has more than ${MAX_LIST} entries.`)), []);
}

function glyph(most = 1): Schema<string> {
  return v.pipe(
    v.string(),
    v.transform(plain),
    v.check((value) => displayWidth(value) <= most && value.length <= 8, "must be one column wide."),
  );
}

const glyphList: Schema<string[]> = v.pipe(
  v.string(),
  v.transform((value) => [...plain(value)].slice(0, MAX_LIST)),
  v.check(
    (glyphs) => glyphs.every((one) => displayWidth(one) === 1),
    "must hold only characters that are one column wide.",
  ),
);

const alarmGlyph: Schema<string> = v.pipe(
  glyph(),
  v.check((value) => !CALM_MARKS.test(value), "cannot be blank or a tick, since it marks trouble."),
);

const glyphSet = section({
  ...each(GLYPHS, glyph()),
  ...each(["error", "warn", "wait", "unknown"], alarmGlyph),
  ...each(["divider"], glyph(2)),
  ...each(GLYPH_LISTS, glyphList),
});

const colour = objectSchema({
  hex: v.optional(v.pipe(v.string(), v.regex(/^#[\da-f]{6}$/i, 'must look like "#1a2b3c".'))),
  ansi256: v.optional(whole(0, 255)),
  ansi: v.optional(whole(0, 15)),
  bold: v.optional(v.boolean()),
  faint: v.optional(v.boolean()),
});

const word = text(MAX_WORD);

const themeFile = objectSchema({
  schema: v.literal(THEME_SCHEMA),
  name: v.optional(text(64)),
  description: v.optional(text(300), ""),
  colors: section({ ...each(ROLES, colour), ships: list(colour) }),
  glyphs: section({ unicode: glyphSet, ascii: section(each([...GLYPHS, ...GLYPH_LISTS], v.string())) }),
  words: section({
    ...each(Object.keys(ROW_WORDS) as (keyof typeof ROW_WORDS)[], word),
    header: section({
      ...each(["task", "cwd", "agent", "output"], text(12)),
      ...each(["liftoff", "countdown"], text(60)),
    }),
    report: section(each(Object.keys(BASE_WORDS.report), text(40))),
    states: section(each(STATE_WORDS, word)),
    columns: section(each(Object.keys(BASE_WORDS.columns), word)),
  }),
  background: section({
    kind: v.optional(choiceSchema(BACKGROUNDS), "none"),
    density: v.optional(whole(2, Infinity), 9),
  }),
  gauge: v.nullish(choiceSchema(GAUGES), null),
  features: v.optional(v.record(choiceSchema(FEATURES), v.boolean()), {}),
  callsigns: section({ names: list(text(MAX_CALLSIGN_NAME)) }),
  eggs: section(each(EGGS, text(MAX_PHRASE))),
  eggs_default: v.optional(v.boolean(), true),
});

export type Colour = v.InferOutput<typeof colour>;
type ThemeFile = v.InferOutput<typeof themeFile>;

/** A theme file that has been checked. Every text in it is clean, on one line and of bounded width. */
export interface Theme
  extends Pick<ThemeFile, "description" | "colors" | "background" | "gauge" | "features" | "eggs"> {
  name: string;
  glyphs: ThemeFile["glyphs"]["unicode"];
  words: ThemeFile["words"];
  callsigns: readonly string[];
  eggsDefault: boolean;
}

/** Checks the content of a theme file. Throws a `FileProblem` that names the key at fault. */
export function parseTheme(path: string, value: unknown): Theme {
  const { schema: _, eggs_default: eggsDefault, ...file } = checkSchema(path, themeFile, value);
  const name = file.name || sanitiseLine(basename(path).replace(/\.json$/, ""));
  return { ...file, name, glyphs: file.glyphs.unicode, callsigns: file.callsigns.names.filter(Boolean), eggsDefault };
}
