// The plugin that OpenCode loads. It chooses the events that matter, and carries out answers and prompts.
import { pluginLinkSource } from "../interactive/plugin-link.ts";

/** The name of a seat's copy, by which an installed copy knows to keep quiet. */
export const SEAT_PLUGIN = "agent-stream-seat.js";

/** The plugin's text. `seatArgs` are a seat's arguments; an installed copy must ask the system for its own. */
export function pluginSource(hook: readonly string[], seatArgs: readonly string[] | null = null): string {
  return `// Written by agent-stream, which replaces or removes this file.
import { isMainThread } from "node:worker_threads";
import { parseArgs } from "node:util";
${pluginLinkSource(hook)}
const SEAT_ARGS = ${JSON.stringify(seatArgs)};
const SEAT_PLUGIN = ${JSON.stringify(SEAT_PLUGIN)};
${BODY}`;
}

const BODY = String.raw`
const PASSED_ON = /^((permission|question)\.(asked|replied|rejected)|session\.(error|compacted))$/;
const PROGRESS_MS = 15000;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function readFlags() {
  const text = (short) => ({ type: "string", ...(short && { short }) });
  const options = { session: text("s"), model: text("m"), agent: text(), prompt: text(), continue: { type: "boolean", short: "c" } };
  // The thread that runs plugins is not given the arguments.
  const ownArgs = () => process.platform === "linux"
    ? readFileSync("/proc/self/cmdline", "utf8").split("\0")
    : spawnSync("ps", ["-ww", "-o", "args=", "-p", String(process.pid)], { encoding: "utf8" }).stdout.trim().split(" ");
  return parseArgs({ args: SEAT_ARGS ?? ownArgs().slice(1), options, strict: false }).values;
}

function watch({ client, directory }) {
  const flags = readFlags();
  const link = connect((command) => obey(command).catch((error) => tell("command.failed", { message: error.message })));
  const parents = new Map(), statuses = new Map(), prompts = new Map(), unshown = new Map();
  const seen = new Set(), summaries = new Set();
  let told = Promise.resolve(), toldAt = 0, idleAt = 0, isLeaving = isMainThread;

  async function call(method, url, body) {
    const { data, error } = await client._client[method]({ url, body, headers: { "Content-Type": "application/json" } });
    if (error) throw new Error(error.data?.message ?? error.message ?? JSON.stringify(error));
    return data;
  }

  function isNew(key) {
    if (seen.has(key)) return false;
    if (seen.add(key).size > 5000) seen.delete(seen.values().next().value);
    return true;
  }

  // Events keep their order. A pause lets what follows at once be recorded in the same batch.
  function tell(type, properties, pauseMs = 0) {
    toldAt = Date.now();
    told = told.then(async () => {
      const id = properties.sessionID;
      if (id && !parents.has(id)) parents.set(id, (await call("get", "/session/" + id).catch(() => null))?.parentID);
      if (pauseMs) await sleep(pauseMs);
      link.send({ type, directory, parent: parents.get(id), properties });
    }).catch(() => {});
  }

  // A message that asks for no reply starts no turn, so a prompt is told of only once its session stirs.
  function tellPrompt(sessionID) {
    if (prompts.has(sessionID)) tell("prompt", prompts.get(sessionID));
    prompts.delete(sessionID);
  }

  function onPrompt({ message: { id, sessionID, model }, parts }) {
    const text = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
    if (!text || !isNew(id)) return;
    prompts.set(sessionID, { sessionID, model: model?.modelID, text });
    if (statuses.has(sessionID)) tellPrompt(sessionID);
  }

  function onCall(sessionID, callID, tool, input) {
    if (isNew(sessionID + callID)) tell("tool.started", { sessionID, callID, tool, input });
  }

  function onStatus(properties) {
    const { sessionID, status: { type } } = properties;
    if (type === "idle") idleAt = Date.now();
    else tellPrompt(sessionID);
    if (type === (statuses.get(sessionID) ?? "idle") && type !== "retry") return;
    if (type === "idle") statuses.delete(sessionID);
    else statuses.set(sessionID, type);
    // A background subagent's end sends its parent back to work.
    const wakesParent = type === "idle" && parents.get(sessionID) && !statuses.has(parents.get(sessionID));
    tell("session.status", properties, wakesParent ? 1000 : 0);
  }

  function onEvent({ id, type, properties }) {
    if (id && !isNew(id)) return;
    const { info, part, sessionID = part?.sessionID } = properties;
    if (type === "session.created" || type === "session.updated") return parents.set(info.id, info.parentID);
    if (part?.type === "step-start" || type === "session.idle") {
      unshown.get(sessionID)?.();
      unshown.delete(sessionID);
    }
    if (type === "session.status") return onStatus(properties);
    if (type === "session.error") tellPrompt(sessionID);
    // With --auto the terminal itself answers, and nobody is needed.
    if (PASSED_ON.test(type)) return tell(type, properties, type === "permission.asked" ? 250 : 0);
    if (type === "message.updated" && info.role === "assistant") {
      if (info.summary === true) summaries.add(info.id);
      if (info.error && statuses.has(sessionID)) tell("session.error", { sessionID, error: info.error });
      return;
    }
    if (!type.startsWith("message.part.") || !statuses.has(sessionID)) return;
    if (part?.state?.status === "running") onCall(sessionID, part.callID, part.tool, part.state.input);
    const isProse = /^(text|reasoning)$/.test(part?.type) && part.time?.end && !summaries.has(part.messageID);
    const hasEnded = isProse || part?.type === "step-finish" || /^(completed|error)$/.test(part?.state?.status);
    // Old calls are written again when their output is pruned.
    if (hasEnded && !part.state?.time?.compacted && isNew(part.id)) tell(type, { sessionID, part });
    else if (Date.now() - toldAt > PROGRESS_MS) tell("progress", { sessionID });
  }

  async function obey({ url, body, session, text }) {
    if (url) return await call("post", url, body);
    // An interrupted turn tidies up after it says idle, and would swallow the prompt.
    while (Date.now() - idleAt < 600) await sleep(100);
    const info = await (session ? call("get", "/session/" + session) : call("post", "/session", {}));
    const [providerID, ...rest] = flags.model?.split("/") ?? [];
    const model = info.model ? { providerID: info.model.providerID, modelID: info.model.id } : providerID && { providerID, modelID: rest.join("/") };
    const variant = info.model?.variant === "default" ? undefined : info.model?.variant;
    const show = () => call("post", "/tui/select-session", { sessionID: info.id }).catch(() => {});
    await show();
    await call("post", "/session/" + info.id + "/prompt_async", { agent: info.agent ?? flags.agent, model, variant, parts: [{ type: "text", text }] });
    // The terminal may not be listening yet, so a new session is shown again when the model first answers.
    if (!session) unshown.set(info.id, show);
  }

  async function findSession() {
    if (flags.fork) return null;
    if (flags.session) return await call("get", "/session/" + flags.session);
    const all = flags.continue ? await call("get", "/session") : [];
    return all.filter((each) => !each.parentID).sort((a, b) => b.time.updated - a.time.updated)[0];
  }

  // The terminal too waits for these before it takes a prompt.
  told = Promise.all([call("get", "/config/providers"), call("get", "/agent")]).then(findSession).then((info) => {
    const hasTask = Boolean(flags.prompt) && !flags.session && !flags.continue;
    link.send({ type: "ready", directory, properties: { sessionID: info?.id, model: info?.model?.id, hasTask } });
  }).catch(() => {});
  // Plugins are also disposed of when the settings change. Only the terminal's own word tells an exit from that.
  if (!isMainThread) {
    globalThis.addEventListener("message", ({ data }) => {
      isLeaving ||= typeof data === "string" && data.length < 200 && data.includes('"method":"shutdown"');
    });
  }

  const safely = (handle) => async (...args) => {
    try {
      await handle(...args);
    } catch {}
  };
  return (input) => ({
    event: safely(({ event }) => {
      if (event.type === "session.status") client = input.client;
      onEvent(event);
    }),
    "chat.message": safely((_, output) => onPrompt(output)),
    "tool.execute.before": safely(({ sessionID, callID, tool }, { args }) => onCall(sessionID, callID, tool, args)),
    dispose: safely(async () => {
      if (!isLeaving || !isNew("exit")) return;
      tell("exit", {});
      await Promise.race([told, sleep(500)]);
      await link.drain();
    }),
  });
}

export const AgentStream = async (input) => {
  try {
    // The full-screen program runs plugins in a worker. A headless run, or a server, is not ours to record.
    if (isMainThread && !process.argv.includes("--mini")) return {};
    if (!SEAT_ARGS && process.env.OPENCODE_CONFIG_CONTENT?.includes(SEAT_PLUGIN)) return {};
    // However often it is loaded, a process has one watcher.
    return (globalThis[Symbol.for("agent-stream")] ??= watch(input))(input);
  } catch {
    return {};
  }
};
`;
