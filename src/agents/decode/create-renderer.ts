import { findAgentByFormat, FORMATS } from "../registry.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { notOneOf } from "../../base/os/errors.ts";
import { JsonRenderer } from "./json-renderer.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";
import { SniffingRenderer } from "./sniffing-renderer.ts";
import { TextRenderer } from "./text-renderer.ts";

/** For `render` only. A record's files depend on its format, so `run` must know it from the start. */
export const AUTO_FORMAT = "auto";

export function createRenderer(format: string, options: RenderOptions = {}): Renderer {
  if (format === AUTO_FORMAT) return new SniffingRenderer(null, options);
  if (format === TEXT_FORMAT) return new TextRenderer(options, { doubtsFormat: true });
  const agent = findAgentByFormat(format);
  if (!agent) throw notOneOf("format", format, [AUTO_FORMAT, ...FORMATS]);
  return agent.alsoPlain ? new SniffingRenderer(agent, options) : new JsonRenderer(agent, options);
}
