import type { Header } from "../../model/state/header.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { displayWidth, padEnd, wrap } from "../../base/text/width.ts";
import { backgroundLevel } from "../theme/background.ts";
import { cleanLine, type DrawContext, type Field, separated, spaced } from "./layout.ts";
import {
  agentTitle,
  cardBackground,
  cardField,
  cardTitle,
  hasValue,
  insideCard,
  labelWidth,
  themedCard,
} from "./themed-card.ts";

const COUNTDOWN_STEPS = 4;
/** The countdown is dropped rather than leave the values less room than this. */
const NARROWEST_VALUE = 20;

/** The header of a theme with `launch_header`. */
export function launchHeader(header: Header, context: DrawContext): string {
  const { look } = context;
  const { paint, marks, words } = look;
  const inside = insideCard(context);
  const fields = listFields(header, context).filter(hasValue);
  const labels = labelWidth(fields);
  const steps = countdown(words.header.countdown, fields.length, inside.width - labels - 2 - NARROWEST_VALUE);
  const liftoff = words.header.liftoff && spaced(marks.launch, words.header.liftoff);
  const rows = [
    ...fields.flatMap((field, at) => cardField(field, labels, inside, paint.accent(steps[at] ?? ""))),
    ...wrap(liftoff, inside.width).map(paint.accent),
  ];
  const place = cleanLine(header.project) === ""
    ? [cleanLine(header.label)]
    : [cleanLine(header.project), cleanLine(header.branch)];
  const title = cardTitle(look, agentTitle(header.id, header.agent, look), ...place.map(paint.accent));
  const sky = cardBackground(header.id, { row: 0, level: backgroundLevel(null, 0, 0, look) }, context);
  return `${[...sky, ...themedCard(title, rows, context)].join("\n")}\n`;
}

function listFields(header: Header, { look }: DrawContext): Field[] {
  const labels = look.words.header;
  const agent = cleanLine(header.agent);
  const model = cleanLine(header.model_requested) || (agent && header.format !== TEXT_FORMAT ? "default model" : "");
  return [
    { label: labels.task, value: header.task, overflow: "shorten" },
    { label: labels.cwd, value: header.cwd, overflow: "path" },
    { label: labels.agent, value: separated(look, agent, model), overflow: "shorten" },
    { label: labels.output, value: cleanLine(header.dir) && header.dir.replace(/\/?$/, "/"), overflow: "whole path" },
  ];
}

/** One padded step per row. With fewer rows it starts later, so that it still counts down to the end. */
function countdown(text: string, rows: number, room: number): string[] {
  const steps = text.split(" ").filter(Boolean).slice(0, COUNTDOWN_STEPS).slice(-rows);
  const width = Math.max(0, ...steps.map(displayWidth)) + 2;
  if (steps.length === 0 || width > room) return [];
  return Array.from({ length: rows }, (_, at) => padEnd(steps[at] ?? "", width));
}
