import * as v from "valibot";
import { turnStateSchema } from "../../agents/interactive/turn-state.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { tryParse } from "../../base/json/narrow.ts";

const processId = v.object({ pid: v.number(), started: v.string() });

const savedState = v.object({
  /** The process that stands in for a recorder. */
  agent: processId,
  /** The process that sends the hooks, which in a seat can be the child of a wrapper, and the agent that it is. */
  speaker: v.nullable(processId),
  adapter: v.optional(v.string()),
  /** A seat's window. */
  pane: v.nullable(v.object({ socket: v.string(), id: v.string() })),
  /** The tmux pane that a person started it in. */
  borrowedPane: v.optional(v.object({ socket: v.string(), id: v.string() })),
  /** What can be done to it from outside. */
  can: v.optional(v.array(v.string())),
  /** Its launch brought hooks of its own, so that the user's installed ones only repeat them. */
  ownHooks: v.optional(v.boolean()),
  /** With `lengths`, the `WriterPosition`. */
  startedMs: v.number(),
  writtenMs: v.number(),
  lengths: v.tuple([v.number(), v.number()]),
  /** The alarm that a person was last told of. */
  announced: v.string(),
  conversation: turnStateSchema,
});

/** The contents of `interactive.json`: what each writer of an interactive record leaves for the next. */
export type SavedState = v.InferOutput<typeof savedState>;
export type TmuxPane = NonNullable<SavedState["pane"]>;

/** Reads it as last saved; null when it is missing or damaged. Only the holder of the record may change it. */
export function readSavedState(dir: string): SavedState | null {
  const { text } = readRegularFile(recordPath(dir, "interactive"), MAX_FILE_BYTES);
  const parsed = v.safeParse(savedState, tryParse(text ?? ""));
  return parsed.success ? parsed.output : null;
}
