// What only Claude Code's transcript tells: its tokens, and what it says between tool calls.

import * as v from "valibot";
import { Turns } from "../interactive/turns.ts";
import { readNewEntries } from "../interactive/session-file.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json/narrow.ts";
import { readTokens } from "./token-count.ts";
import { truncate } from "../../base/text/sanitise.ts";

const cursorSchema = v.object({
  path: v.string(),
  offset: v.number(),
  /** Each block of a message repeats its tokens, so the last one's are remembered. */
  counted: v.optional(v.object({ id: v.string(), input: v.number(), output: v.number(), cached: v.number() })),
  /** Text that is commentary if a tool call follows it. Otherwise it is the answer, which the `Stop` hook gives. */
  held: v.optional(v.string()),
});
type Cursor = v.InferOutput<typeof cursorSchema>;

/** Tells what the transcript has gained. What it held when we first saw it belongs to earlier runs. */
export function narrateTranscript(turns: Turns): void {
  const { talk } = turns;
  if (!talk.transcript) return;
  const known = v.safeParse(cursorSchema, talk.own.narrated);
  const cursor: Cursor = known.success && known.output.path === talk.transcript.path
    ? known.output
    : { ...talk.transcript };
  for (const entry of readNewEntries({ transcript: cursor })) {
    if (entry.type === "cost-state") turns.out.usage.set({ cost_usd: entry.totalCostUSD });
    if (entry.type === "user") cursor.held = undefined;
    if (entry.type === "assistant" && entry.isSidechain !== true) onMessage(asObject(entry.message), cursor, turns);
  }
  talk.own.narrated = cursor;
}

function onMessage({ id, usage, content }: JsonObject, cursor: Cursor, turns: Turns): void {
  const { out, talk } = turns;
  const tokens = readTokens(usage);
  if (tokens && tokens.input > 0 && typeof id === "string") {
    const before = cursor.counted?.id === id ? cursor.counted : { input: 0, output: 0, cached: 0 };
    if (out.usage.totals.input === undefined) out.usageLacks("subagents and side requests");
    out.usage.add({
      input: tokens.input - before.input,
      output: tokens.output - before.output,
      cached: tokens.cached - before.cached,
    });
    out.usage.set({ context_used: tokens.input });
    cursor.counted = { id, ...tokens };
  }
  for (const block of asArray(content).map(asObject)) {
    if (block.type === "text") cursor.held = truncate(asString(block.text) ?? "", 20_000);
    if (block.type !== "tool_use") continue;
    // Words that arrive after their turn has ended must not make it look busy.
    if (cursor.held && talk.inTurn && !talk.stopping) turns.say(cursor.held);
    cursor.held = undefined;
  }
}
