import type { Header } from "../../model/state/header.ts";
import { displayWidth, padEnd, truncateColumns, wrap } from "../../base/text/width.ts";
import { pickCallsign } from "../theme/callsign.ts";
import type { Look } from "../theme/look.ts";
import { cleanLine, type DrawContext, type Field, fieldRows, ruled, separated, spaced } from "./layout.ts";
import { agentTitle, cardBackground, cardField, hasValue, insideCard, labelWidth, themedCard } from "./themed-card.ts";
import { backgroundLevel } from "../theme/background.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";

const COUNTDOWN_STEPS = 4;
/** The countdown is dropped rather than leave the values less room than this. */
const NARROWEST_VALUE = 20;

/** What was asked for and where its record is, drawn before the worker starts. */
export function headerCard(header: Header, context: DrawContext): string {
  const { look, width } = context;
  if (look.decor?.features.launch_header) return launchHeader(header, context);
  const labels = look.words.header;
  const callsign = pickCallsign(header.id, look);
  const { accent } = look.paint;
  const heading = callsign
    ? spaced(accent(look.marks.active), callsign.paint(callsign.text), accent(title(header, look)))
    : accent(`${look.marks.active} ${title(header, look)}`);
  return ruled([
    truncateColumns(heading, width, look.marks.ellipsis),
    ...fieldRows(labels.task, header.task, "shorten", context),
    ...fieldRows(labels.agent, separated(look, cleanLine(header.id), cleanLine(header.agent)), "wrap", context),
    ...fieldRows("model", requestedModel(header, look), "wrap", context),
    ...fieldRows(labels.cwd, header.cwd, "path", context),
    ...fieldRows(labels.output, outputFolder(header), "whole path", context),
  ], context);
}

function outputFolder({ dir }: Header): string {
  return cleanLine(dir) && dir.replace(/\/?$/, "/");
}

function title(header: Header, look: Look): string {
  const project = cleanLine(header.project);
  if (project !== "") return separated(look, project, cleanLine(header.branch));
  return cleanLine(header.label) || spaced("run", cleanLine(header.id));
}

function requestedModel(header: Header, { marks }: Look): string {
  const model = cleanLine(header.model_requested);
  const source = cleanLine(header.model_source);
  if (model === "") return `requested: none ${marks.dash} ${cleanLine(header.agent) || "agent"} default`;
  return spaced("requested:", model, source && `(from ${source})`);
}

/** The header of a theme with `launch_header`. */
function launchHeader(header: Header, context: DrawContext): string {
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
  const title = [agentTitle(header.id, header.agent, look), ...place.map(paint.accent)];
  const background = cardBackground(header.id, { row: 0, level: backgroundLevel(null, 0, 0, look) }, context);
  return `${[...background, ...themedCard(title, rows, context)].join("\n")}\n`;
}

function listFields(header: Header, { look }: DrawContext): Field[] {
  const labels = look.words.header;
  const agent = cleanLine(header.agent);
  const model = cleanLine(header.model_requested) || (agent && header.format !== TEXT_FORMAT ? "default model" : "");
  return [
    { label: labels.task, value: header.task, overflow: "shorten" },
    { label: labels.cwd, value: header.cwd, overflow: "path" },
    { label: labels.agent, value: separated(look, agent, model), overflow: "shorten" },
    { label: labels.output, value: outputFolder(header), overflow: "whole path" },
  ];
}

/** One padded step per row. With fewer rows it starts later, so that it still counts down to the end. */
function countdown(text: string, rows: number, room: number): string[] {
  const steps = text.split(" ").filter(Boolean).slice(0, COUNTDOWN_STEPS).slice(-rows);
  const width = Math.max(0, ...steps.map(displayWidth)) + 2;
  if (steps.length === 0 || width > room) return [];
  return Array.from({ length: rows }, (_, at) => padEnd(steps[at] ?? "", width));
}
