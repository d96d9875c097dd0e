// Every route, and what stands before them.
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Refusal } from "../../../actions/control/refusal.ts";
import { describeError, UserError } from "../../../base/os/errors.ts";
import { parseDuration } from "../../../base/os/time.ts";
import type { Board } from "../../../monitor/board.ts";
import { allEntries } from "../../../monitor/board-monitor.ts";
import { ownMachineName } from "../../../store/config/machine-name.ts";
import { PROMETHEUS_TYPE, prometheusText } from "../../cards/prometheus.ts";
import { assetRoutes } from "./asset-routes.ts";
import { CommandOutput } from "./command-output.ts";
import { EventStreams } from "./events.ts";
import { guardRequests, Login, setSafetyHeaders } from "./guard.ts";
import { type LiveBoard, NoSuchRun } from "./live-board.ts";
import { runRoutes } from "./run-routes.ts";
import { steeringRoutes } from "./steering-routes.ts";

export interface AppOptions {
  live: LiveBoard;
  board: Board | null;
  host: string;
  port: number;
  allowedHosts: readonly string[];
  tokenFile: string;
  readOnly: boolean;
}

export function createApp({ live, board, host, port, allowedHosts, tokenFile, readOnly }: AppOptions): Hono {
  const login = new Login(tokenFile, port);
  const streams = new EventStreams(live, login);
  const output = new CommandOutput(board);
  const printed = async (method: string, ...words: string[]): Promise<Response> =>
    new Response(method === "HEAD" ? null : await output.read(...words), {
      headers: { "Content-Type": "application/json" },
    });
  const app = new Hono();
  app.use(setSafetyHeaders, guardRequests(host, allowedHosts));
  app.get("/login", (context) => login.logIn(context));
  app.use("/api/*", login.require());
  app.post("/api/*", async (_, next) => {
    if (readOnly) throw new HTTPException(403, { message: "this server is read-only." });
    await next();
    live.monitor.refresh();
  });
  app.use("/api/runs/:run/*", async (context, next) => {
    await live.catchUp(context.req.param("run"));
    await next();
  });
  app.get("/api/events", (context) => {
    // Nobody would read this stream or close it.
    if (context.req.method === "HEAD") return context.body(null);
    return streams.open(login.offered(context));
  });
  app.get("/api/runs", ({ req }) => printed(req.method, "list"));
  app.get("/api/report", ({ req }) => {
    const since = req.query("since");
    if (since !== undefined) parseDuration(since, "since");
    return printed(req.method, "report", ...since === undefined ? [] : ["--since", since]);
  });
  app.get("/metrics", login.require(), (context) => {
    // Before the first poll, every count would be a calm zero.
    if (live.json === null) throw new HTTPException(503, { message: "the runs have not been read yet." });
    const machines = live.monitor.machines.map(({ name }) => name);
    const text = prometheusText(allEntries(live.monitor.overview), machines, ownMachineName(), Date.now());
    return context.body(text, 200, { "Content-Type": PROMETHEUS_TYPE });
  });
  app.route("/api/runs", steeringRoutes(live, board));
  app.route("/api/page", runRoutes(live, board));
  app.route("/", assetRoutes());
  app.notFound((context) => context.json({ error: "there is no such route." }, 404));
  app.onError((error, context) =>
    context.json({
      error: error instanceof UserError || error instanceof HTTPException ? error.message : describeError(error),
      code: error instanceof Refusal ? error.code : undefined,
    }, statusFor(error))
  );
  return app;
}

function statusFor(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NoSuchRun) return 404;
  if (!(error instanceof Refusal)) return error instanceof UserError ? error.exitCode === 1 ? 502 : 400 : 500;
  if (error.code === "wrong-answer") return 400;
  if (error.code === "inside-run" || error.code === "not-owner") return 403;
  return ["offline", "may-have-acted", "not-taken-yet"].includes(error.code) ? 502 : 409;
}
