import type { Header } from "../../model/state/header.ts";
import { truncateColumns } from "../../base/text/width.ts";
import { callsignOf } from "../theme/callsign.ts";
import type { Look } from "../theme/look.ts";
import type { PaneContext } from "./context.ts";
import { launchHeader } from "./launch-header.ts";
import { field, ruled, safe, separated, spaced } from "./layout.ts";

/** What was asked for and where its record is, drawn before the worker starts. */
export function headerCard(header: Header, context: PaneContext): string {
  const { look, width } = context;
  if (look.decor?.features.launch_header) return launchHeader(header, context);
  const labels = look.words.header;
  const dir = safe(header.dir);
  const callsign = callsignOf(header.id, look);
  const { accent } = look.paint;
  const heading = callsign
    ? spaced(accent(look.marks.active), callsign.paint(callsign.text), accent(title(header, look)))
    : accent(`${look.marks.active} ${title(header, look)}`);
  return ruled([
    truncateColumns(heading, width, look.marks.ellipsis),
    ...field(labels.task, header.task, "shorten", context),
    ...field(labels.agent, separated(look, safe(header.id), safe(header.agent)), "wrap", context),
    ...field("model", requestedModel(header, look), "wrap", context),
    ...field(labels.cwd, header.cwd, "path", context),
    ...field(labels.output, dir && header.dir.replace(/\/?$/, "/"), "whole path", context),
  ], context);
}

function title(header: Header, look: Look): string {
  const project = safe(header.project);
  if (project !== "") return separated(look, project, safe(header.branch));
  return safe(header.label) || spaced("run", safe(header.id));
}

function requestedModel(header: Header, { marks }: Look): string {
  const model = safe(header.model_requested);
  const source = safe(header.model_source);
  if (model === "") return `requested: none ${marks.dash} ${safe(header.agent) || "agent"} default`;
  return spaced("requested:", model, source && `(from ${source})`);
}
