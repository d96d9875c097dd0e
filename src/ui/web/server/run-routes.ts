// What a run's own page reads. These routes serve the page alone, and are no promise.
import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import { HTTPException } from "hono/http-exception";
import { availableActions } from "../../../actions/available-actions.ts";
import { finalAnswer } from "../../../actions/control/final-answer.ts";
import { explain } from "../../../actions/explain.ts";
import { diffRun } from "../../../actions/work/diff.ts";
import { quoted } from "../../../base/os/errors.ts";
import { parseState } from "../../../model/state/parse-state.ts";
import type { Board } from "../../../monitor/board.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { MAX_FILE_BYTES } from "../../../store/record/layout.ts";
import type { PageDiff, PageRun } from "../run-protocol.ts";
import type { LiveBoard } from "./live-board.ts";
import { readNarration } from "./narration.ts";
import { monitorRun } from "./steering-routes.ts";

/** A reply is shared with every page that asks the same while it is being read, and for this long after. */
const SHARED_MS = 700;
const MAX_PATCH_BYTES = 1024 * 1024;

export function runRoutes(live: LiveBoard, board: Board | null): Hono {
  const replies = new Map<string, Promise<string>>();
  const shared = (read: (entry: RunEntry, context: Context) => Promise<unknown>) => async (context: Context) => {
    const entry = live.find(context.req.param("run")!);
    const key = `${entry.health} ${entry.changed} ${context.req.url}`;
    if (!replies.has(key)) {
      const reply = read(entry, context).then((value) => JSON.stringify(value));
      replies.set(key, reply.finally(() => setTimeout(() => replies.delete(key), SHARED_MS)));
    }
    return context.body(await replies.get(key)!, 200, { "Content-Type": "application/json" });
  };
  return new Hono()
    .use(compress())
    .get("/login", (context) => context.json(true))
    .get("/runs/:run", shared((entry) => describeRun(entry, live)))
    .get(
      "/runs/:run/narration",
      shared(({ machine, snapshot }, context) =>
        readNarration(machine, snapshot!.dir, { after: offset(context, "after"), before: offset(context, "before") })
      ),
    )
    .get("/runs/:run/answer", shared((entry) => finalAnswer(monitorRun(entry, board))))
    .get("/runs/:run/diff", shared(readDiff));
}

async function describeRun(entry: RunEntry, live: LiveBoard): Promise<PageRun> {
  const [explanation, part] = await Promise.all([
    explain(entry, Date.now()),
    entry.health === "offline"
      ? null
      : entry.machine.read(entry.snapshot!.dir, "state", 0, MAX_FILE_BYTES).catch(() => null),
  ]);
  const state = (part && parseState(new TextDecoder().decode(part.bytes)).state) ?? entry.state;
  return { row: live.row(entry), state, explanation, actions: availableActions(entry) };
}

async function readDiff(entry: RunEntry): Promise<PageDiff> {
  const { patch, ...rest } = await diffRun(entry);
  const text = new TextDecoder().decode(patch!.subarray(0, MAX_PATCH_BYTES));
  return { ...rest, patch: text, cut: patch!.length > MAX_PATCH_BYTES };
}

function offset(context: Context, name: string): number | undefined {
  const text = context.req.query(name);
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new HTTPException(400, { message: `${name} takes a count of bytes, not ${quoted(text)}.` });
}
