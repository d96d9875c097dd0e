import type { Header } from "../../model/state/header.ts";
import { truncateColumns } from "../../base/text/width.ts";
import { pickCallsign } from "../theme/callsign.ts";
import type { Look } from "../theme/look.ts";
import { cleanLine, type DrawContext, fieldRows, ruled, separated, spaced } from "./layout.ts";
import { launchHeader } from "./launch-header.ts";

/** What was asked for and where its record is, drawn before the worker starts. */
export function headerCard(header: Header, context: DrawContext): string {
  const { look, width } = context;
  if (look.decor?.features.launch_header) return launchHeader(header, context);
  const labels = look.words.header;
  const dir = cleanLine(header.dir);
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
    ...fieldRows(labels.output, dir && header.dir.replace(/\/?$/, "/"), "whole path", context),
  ], context);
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
