/** The program behind `peerCommand`. */
import * as v1 from "@agentclientprotocol/sdk";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import type { PeerScript, Step } from "./acp-peer.ts";

interface Client {
  notify(method: string, params: object): Promise<void>;
  request(method: string, params: object): Promise<unknown>;
}

const script: PeerScript = JSON.parse(Deno.args[0]!);
const log = (line: string) => Deno.writeTextFileSync(Deno.args[1]!, `${line}\n`, { append: true });
const sessionId = "peer-session";
const info = { name: "peer", version: "1.0.0" };
const offered: Record<string, string[] | undefined> = { mode: script.modes, model: script.models };
const chosen: Record<string, string | undefined> = { mode: script.modes?.[0], model: script.models?.[0] };
const cancellation = Promise.withResolvers<void>();
let stopReason: "end_turn" | "cancelled" = "end_turn";
let serial = 0;

function configOptions(idKey: "id" | "configId") {
  return Object.entries(offered).flatMap(([id, values]) => {
    const options = values?.map((value) => ({ value, name: value }));
    return options ? { [idKey]: id, name: id, category: id, type: "select", currentValue: chosen[id], options } : [];
  }) as never[];
}

function newSession(idKey: "id" | "configId") {
  log("session/new");
  if (script.needsLogin) throw v1.RequestError.authRequired();
  return { sessionId, configOptions: configOptions(idKey) };
}

function choose(idKey: "id" | "configId", { configId, value }: { configId: string; value?: unknown }) {
  log(`set ${configId} ${value}`);
  if (!offered[configId]?.includes(value as string)) throw v1.RequestError.invalidParams(`unknown ${configId}`);
  chosen[configId] = value as string;
  return { configOptions: configOptions(idKey) };
}

function cancel() {
  log("session/cancel");
  stopReason = "cancelled";
  cancellation.resolve();
}

function tell(client: Client, update: object, to = sessionId) {
  return client.notify("session/update", { sessionId: to, update });
}

function say(client: Client, text: string) {
  const content = { type: "text", text: `${text}\n` };
  return tell(client, { sessionUpdate: "agent_message_chunk", messageId: `m${++serial}`, content });
}

async function run(client: Client, version: 1 | 2, command: string) {
  const toolCall = { toolCallId: `t${++serial}` };
  const sessionUpdate = version === 1 ? "tool_call" : "tool_call_update";
  await tell(client, { sessionUpdate, ...toolCall, title: "Shell", kind: "execute", rawInput: { command } });
  // The broadest option comes first and the ids say nothing, so only the kind can guide a client.
  const options = ["allow_always", "reject_always", "reject_once", "allow_once"]
    .map((kind, index) => ({ kind, optionId: `o${index}`, name: `Option ${index}` }));
  const subject = version === 1 ? { toolCall } : { title: "Run it?", subject: { type: "tool_call", toolCall } };
  let kind = "allow_unasked";
  if (chosen.mode !== "yolo") {
    const reply = await client.request("session/request_permission", { sessionId, options, ...subject });
    const { outcome } = reply as { outcome: { outcome: string; optionId?: string } };
    kind = options.find(({ optionId }) => optionId === outcome.optionId)?.kind ?? outcome.outcome;
  }
  log(`permission ${kind}`);
  const allowed = kind.startsWith("allow");
  await tell(client, { sessionUpdate: "tool_call_update", ...toolCall, status: allowed ? "completed" : "failed" });
  await say(client, allowed ? "ran" : kind === "cancelled" ? "withdrawn" : "refused");
}

async function perform(client: Client, version: 1 | 2, step: Step) {
  if (step === "await-cancel") await cancellation.promise;
  else if ("say" in step) await say(client, step.say);
  else if ("update" in step) await tell(client, step.update, step.sessionId);
  else if ("run" in step) await run(client, version, step.run);
  else if ("exit" in step) Deno.exit(step.exit);
  else await client.request(step.request, { sessionId }).catch((error) => say(client, `error ${error.code}`));
}

async function turn(client: Client, version: 1 | 2) {
  log("session/prompt");
  if (version === 2) await tell(client, { sessionUpdate: "state_update", state: "running" });
  for (const step of script.steps ?? [{ say: "Hello." }]) await perform(client, version, step);
  log("turn ended");
  if (version === 2) await tell(client, { sessionUpdate: "state_update", state: "idle", stopReason, background: [] });
  return { stopReason };
}

const first = v1.agent(info)
  .onRequest("initialize", ({ params }) => {
    log(`initialize ${params.protocolVersion}`);
    if (script.refusesNewer && params.protocolVersion !== 1) throw v1.RequestError.invalidParams("version 1 only");
    return { protocolVersion: 1, agentInfo: info, authMethods: [{ id: "browser", name: "Log in with a browser" }] };
  })
  .onRequest("session/new", () => newSession("id"))
  .onRequest("session/set_config_option", ({ params }) => choose("id", params))
  .onRequest("session/prompt", ({ client }) => turn(client, 1))
  .onNotification("session/cancel", cancel);

const second = v2.agent(info)
  .onRequest("initialize", ({ params }) => {
    log(`initialize ${params.protocolVersion}`);
    return { protocolVersion: 2, info, capabilities: { session: {} } };
  })
  .onRequest("session/new", () => newSession("configId"))
  .onRequest("session/set_config_option", ({ params }) => choose("configId", params))
  .onRequest("session/prompt", ({ client }) => {
    setTimeout(() => turn(client, 2).catch(() => log("turn cut short")));
    return { messageId: "prompt" };
  })
  .onRequest("session/close", () => (log("session/close"), {}))
  .onNotification("session/cancel", cancel);

log(`pid ${Deno.pid}`);
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  Deno.addSignalListener(signal, () => {
    log(signal);
    Deno.exit(1);
  });
}
if (script.banner) console.log(script.banner);

const router = v2.agentProtocolRouter();
if (script.speaks.includes(2)) router.withV2(second);
if (script.speaks.includes(1)) router.withV1(first);
const stream = v1.ndJsonStream(Deno.stdout.writable, Deno.stdin.readable);
// The router would lower the offer before an old agent could refuse it.
await (script.speaks.includes(2) ? router : first).connect(stream).closed;
log("stdin closed");
if (script.lingers) setInterval(() => {}, 1000);
else Deno.exit(0);
