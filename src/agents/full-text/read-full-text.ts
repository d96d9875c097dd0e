import type { JsonObject } from "../../base/json/narrow.ts";
import { readAcp } from "../acp/full-text.ts";
import { readClaude } from "../claude/full-text.ts";
import { readCodex } from "../codex/full-text.ts";
import { readCopilot } from "../copilot/full-text.ts";
import { readCursor } from "../cursor/full-text.ts";
import { readGemini } from "../gemini/full-text.ts";
import { readGrok } from "../grok/full-text.ts";
import { readOpencode } from "../opencode/full-text.ts";
import { readPi } from "../pi/full-text.ts";
import type { FullText } from "./full-text.ts";

const READERS = [readClaude, readCodex, readGemini, readCopilot, readOpencode, readPi, readCursor, readGrok, readAcp];

/**
 * Adds what one saved event holds, from a headless agent or an interactive one. Every reader sees it, since a record
 * can hold another agent's events than it was meant to, and each takes only the shapes that are its own.
 */
export function readFullText(event: JsonObject, out: FullText): void {
  for (const read of READERS) read(event, out);
}
