// The routes that change something. Each acts on a fresh look at its run, by the same actions as the command line.
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as v from "valibot";
import { requireAvailable } from "../../../actions/available-actions.ts";
import { answerRun } from "../../../actions/control/answer.ts";
import { sendPrompt } from "../../../actions/control/prompt.ts";
import { planContinuation } from "../../../actions/control/resume.ts";
import { sendRemotely } from "../../../actions/control/start-remote.ts";
import { stopRun } from "../../../actions/control/stop.ts";
import { mergeRuns } from "../../../actions/work/merge.ts";
import { tryParse } from "../../../base/json/narrow.ts";
import type { Answer } from "../../../model/state/requests.ts";
import { isInteractive } from "../../../model/state/run-state.ts";
import type { Board } from "../../../monitor/board.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { LocalMachine } from "../../../monitor/local-machine.ts";
import { RunMonitor } from "../../../monitor/run-monitor.ts";
import { startDetached } from "../../../recorder/headless/detach.ts";
import { describeAnswer, describeStop } from "../../cards/action-results.ts";
import { describeMerge } from "../../cards/merge-results.ts";
import { readBodyText } from "./body.ts";
import { type LiveBoard, routeName } from "./live-board.ts";

/** A phone will not hold a request open through a long turn. */
const SEND_PATIENCE_MS = 50_000;

const words = v.pipe(v.string(), v.check((text) => text.trim() !== ""));
const answerBody = v.variant("how", [
  v.object({ request: v.string(), how: v.picklist(["allow", "deny"]), message: v.nullish(v.string()) }),
  v.object({ request: v.string(), how: v.literal("reply"), text: words }),
]);

export function steeringRoutes(live: LiveBoard, board: Board | null): Hono {
  const openRun = (context: Context): RunMonitor => monitorRun(live.find(context.req.param("run")!), board);
  return new Hono()
    .post("/:run/answer", async (context) => {
      const body = await readBody(
        context,
        answerBody,
        '{"request": "r1", "how": "allow" or "deny"}, or "reply" with "text"',
      );
      const answer: Answer = body.how === "reply"
        ? { how: "reply", text: body.text }
        : body.how === "deny"
        ? { how: "deny", message: body.message || null }
        : { how: "allow", message: body.message || undefined };
      return context.json({
        message: describeAnswer(await answerRun(await openRun(context).look(), answer, { id: body.request })),
      });
    })
    .post(
      "/:run/stop",
      async (context) => context.json({ message: describeStop(await stopRun(await openRun(context).look())) }),
    )
    .post("/:run/send", async (context) => {
      const { text } = await readBody(context, v.object({ text: words }), '{"text": "..."}');
      return context.json(await send(openRun(context), text, board));
    })
    .post("/:run/merge", async (context) => {
      const [result] = await Array.fromAsync(mergeRuns([await openRun(context).look()]));
      const message = describeMerge(result!);
      return result!.status === "not-merged"
        ? context.json({ error: message, code: "not-merged" }, 409)
        : context.json({ message });
    });
}

/** Never closed, since it shares the board's connection. */
export function monitorRun({ machine, snapshot }: RunEntry, board: Board | null): RunMonitor {
  const { dir } = snapshot!;
  return new RunMonitor(
    board && machine.name !== null ? board.machine(board.config(machine.name), true, dir) : new LocalMachine([dir]),
    dir,
  );
}

async function send(run: RunMonitor, text: string, board: Board | null): Promise<{ message: string; run: string }> {
  const entry = await run.look();
  requireAvailable(entry, "send");
  if (isInteractive(entry.state)) {
    const warning = await sendPrompt(run, text, { timeoutMs: SEND_PATIENCE_MS });
    return { message: warning || "it took the prompt", run: routeName(entry)! };
  }
  const { id, warning } = run.machine.remote
    ? await sendRemotely(board!, run, text, [])
    : await startDetached((await planContinuation(entry, text)).options);
  return {
    message: warning || "it goes on as a new run",
    run: run.machine.name === null ? id : `${run.machine.name}:${id}`,
  };
}

async function readBody<Schema extends v.GenericSchema>(
  context: Context,
  schema: Schema,
  example: string,
): Promise<v.InferOutput<Schema>> {
  const parsed = v.safeParse(schema, tryParse(await readBodyText(context.req.raw)));
  if (parsed.success) return parsed.output;
  throw new HTTPException(400, { message: `the body must be JSON such as ${example}.` });
}
