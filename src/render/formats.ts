import { agentOfFormat, FORMATS, TEXT_FORMAT } from "../agents/table.ts";
import { notOneOf } from "../system/errors.ts";
import { JsonRenderer } from "./json-renderer.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";
import { TextRenderer } from "./text-renderer.ts";

export function createRenderer(format: string, options: RenderOptions = {}): Renderer {
  if (format === TEXT_FORMAT) return new TextRenderer(options);
  const agent = agentOfFormat(format);
  if (!agent) throw notOneOf("format", format, FORMATS);
  return new JsonRenderer(agent, options);
}
