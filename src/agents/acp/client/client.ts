import { LOGIN_REQUIRED } from "../translate/rpc-error.ts";
import type { Channel, Dialogue, DialogueOptions } from "../../dialogue.ts";
import { asArray, asObject, compactJson, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import { Timer } from "../../../base/os/time.ts";
import { type Abilities, buildInitializeParams, readAbilities } from "./handshake.ts";
import { PermissionResponder } from "./permission-responder.ts";
import { readRefusalReason, type Reply, Rpc, type RpcRequest } from "./rpc.ts";
import { SessionSetup } from "./session-setup.ts";

export interface AcpClientOptions extends DialogueOptions {
  /** The version to offer. The agent's answer decides which is spoken. */
  protocolVersion: number;
  /** How long the agent has to get from its start to taking the prompt. */
  startupMs: number;
}

const CLOSE_PATIENCE_MS = 2000;
/** A terminal that outlives its turn is usually a server that never ends. Other work usually reports back. */
const TERMINAL_PATIENCE_MS = 30_000;
const WORK_PATIENCE_MS = 600_000;

/**
 * Takes an Agent Client Protocol agent through one turn. The translator tells whatever the agent's output shows,
 * error responses included; this tells only what the output cannot show.
 */
export class AcpClient implements Dialogue {
  readonly #channel: Channel;
  readonly #options: AcpClientOptions;
  readonly #rpc: Rpc;
  readonly #permissions: PermissionResponder;
  readonly #deadline = new Timer();
  #phase: "starting" | "prompted" | "closing" | "over" = "starting";
  /** How far a protocol 2 turn has got, by the `state_update`s of our own session. */
  #turn: "prompted" | "busy" | "background" = "prompted";
  #offered: number;
  #abilities: Abilities | null = null;
  #sessionId: string | null = null;
  #cancelled = false;
  /** Why we gave up, kept in case the output ends without a verdict. */
  #failure: [subtype: string, cause: string] | null = null;

  constructor(channel: Channel, options: AcpClientOptions) {
    this.#channel = channel;
    this.#options = options;
    this.#offered = options.protocolVersion;
    this.#rpc = new Rpc((message) => channel.send(message));
    this.#permissions = new PermissionResponder(channel, this.#rpc, options.permission);
  }

  open(): void {
    if (this.#phase !== "starting") return;
    this.#awaitStartup();
    this.#rpc.call(
      { method: "initialize", params: buildInitializeParams(this.#offered) },
      (reply) => this.#initialized(reply),
    );
  }

  hear(event: JsonObject): void {
    const { id, method } = event;
    const params = asObject(event.params);
    if (typeof method !== "string") this.#rpc.settle(event);
    else if (typeof id === "string" || typeof id === "number") this.#answer(id, method, params);
    else if (method === "session/update") this.#updated(params.sessionId, asObject(params.update));
    else if (method === "$/cancel_request") this.#permissions.withdraw(params.requestId);
  }

  cancel(): boolean {
    if (this.#cancelled) return false;
    this.#cancelled = true;
    if (this.#phase !== "prompted" || this.#sessionId === null) {
      this.#hangUp();
      return false;
    }
    this.#deadline.cancel();
    this.#rpc.notify("session/cancel", { sessionId: this.#sessionId });
    this.#permissions.close();
    // An idle agent has nothing to confirm, and only closing the session stops its background work.
    if (this.#turn === "background") this.#end();
    return true;
  }

  close(): void {
    const failure = this.#failure ?? this.#earlyExit();
    this.#stop();
    if (failure && !this.#cancelled && this.#channel.out.verdict === null) this.#channel.out.failed(...failure);
  }

  #initialized(reply: Reply): void {
    if (!reply.ok) {
      if (this.#offered <= 1 || reply.error.code === LOGIN_REQUIRED) return this.#refused("initialize", reply.error);
      this.#offered = 1;
      this.#deadline.cancel();
      return this.#channel.restart();
    }
    this.#abilities = readAbilities(reply.result);
    if (this.#abilities) return this.#openSession(this.#abilities);
    const chosen = compactJson(reply.result.protocolVersion ?? null);
    this.#fail("unsupported_protocol", `the agent answered with ACP version ${chosen}; agent-stream speaks 1 and 2`);
  }

  #openSession({ version, resumeMethod }: Abilities): void {
    const { cwd, resume, model, permission } = this.#options;
    let request: RpcRequest = { method: "session/new", params: { cwd, mcpServers: [] } };
    if (resume !== null) {
      if (!resumeMethod) return this.#fail("cannot_resume", "this agent cannot continue a session; start a new run");
      request = { method: resumeMethod, params: { sessionId: resume, cwd, mcpServers: [] } };
    }
    const { method } = request;
    this.#rpc.call(request, (reply) => {
      if (!reply.ok) return this.#refused(method, reply.error);
      const sessionId = firstText(reply.result.sessionId, resume);
      if (sessionId === null) return this.#fail("no_session", `the agent answered ${method} without a session id`);
      this.#sessionId = sessionId;
      new SessionSetup({
        rpc: this.#rpc,
        out: this.#channel.out,
        sessionId,
        version,
        model,
        permission,
        ready: () => this.#prompt(sessionId, version),
        fail: (subtype, cause) => this.#fail(subtype, cause),
      }, reply.result).start();
    });
  }

  #prompt(sessionId: string, version: 1 | 2): void {
    this.#phase = "prompted";
    // Protocol 2 confirms a prompt at once. Protocol 1 may rightly be silent for as long as the model thinks.
    if (version === 1) this.#deadline.cancel();
    else this.#awaitStartup();
    const prompt = [{ type: "text" as const, text: this.#options.task }];
    this.#rpc.call({ method: "session/prompt", params: { sessionId, prompt } }, (reply) => {
      if (!reply.ok) this.#refused("session/prompt", reply.error);
      else if (version === 1 || typeof reply.result.stopReason === "string") this.#end();
      else if (this.#turn !== "background") this.#deadline.cancel();
    });
  }

  /** Answers every request, known or not, since an agent would wait for ever. */
  #answer(id: string | number, method: string, params: JsonObject): void {
    if (method === "session/request_permission") this.#permissions.ask(id, params);
    else if (method === "elicitation/create") this.#rpc.answer<"elicitation/create">(id, { action: "decline" });
    else this.#rpc.refuseUnknownMethod(id, method);
  }

  #updated(sessionId: unknown, update: JsonObject): void {
    this.#permissions.observe(sessionId, update);
    if (this.#phase !== "prompted" || this.#abilities?.version !== 2) return;
    if (sessionId === this.#sessionId && update.sessionUpdate === "state_update") this.#followTurn(update);
  }

  #followTurn({ state, stopReason, background }: JsonObject): void {
    if (state !== "idle") {
      this.#turn = "busy";
      return this.#deadline.cancel();
    }
    if (this.#turn === "prompted" && typeof stopReason !== "string") return;
    if (stopReason === "cancelled" || stopReason === "error") return this.#end();
    const work = asArray(background).map(asObject);
    // No list means "not reported", which does not say that the work is over.
    if (this.#turn === "background" && (!Array.isArray(background) || work.length > 0)) return;
    if (work.length === 0 || this.#cancelled) return this.#end();
    this.#turn = "background";
    this.#awaitBackground(work.every(({ type }) => type === "terminal") ? TERMINAL_PATIENCE_MS : WORK_PATIENCE_MS);
  }

  #awaitStartup(): void {
    const { startupMs } = this.#options;
    this.#deadline.start(startupMs, () => {
      const silence = `the agent did not answer ${this.#rpc.awaited} within ${startupMs / 1000}s`;
      this.#fail("no_answer", `${silence}; check that the command speaks ACP, or raise --start-timeout`);
    });
  }

  #awaitBackground(patienceMs: number): void {
    this.#channel.out.note(`waiting up to ${patienceMs / 1000}s for the agent's background work`);
    this.#deadline.start(patienceMs, () => {
      this.#channel.out.warning("the agent's background work was still running when its session was closed");
      this.#end();
    });
  }

  #earlyExit(): [subtype: string, cause: string] | null {
    if (this.#phase === "prompted") return ["unfinished", "the agent exited before its turn ended"];
    if (this.#phase !== "starting") return null;
    return ["not_started", `the agent exited before it answered ${this.#rpc.awaited ?? "initialize"}`];
  }

  #refused(method: string, error: JsonObject): void {
    this.#failure = ["error", `the agent refused ${method}: ${readRefusalReason(error)}`];
    this.#end();
  }

  #fail(subtype: string, cause: string): void {
    this.#failure = [subtype, cause];
    this.#channel.out.failed(subtype, cause);
    this.#hangUp();
  }

  #end(): void {
    if (this.#sessionId === null || !this.#abilities?.canClose) return this.#hangUp();
    this.#phase = "closing";
    this.#permissions.close();
    this.#rpc.abandon();
    this.#deadline.start(CLOSE_PATIENCE_MS, () => this.#hangUp());
    this.#rpc.call({ method: "session/close", params: { sessionId: this.#sessionId } }, () => this.#hangUp());
  }

  #hangUp(): void {
    if (this.#phase === "over") return;
    this.#stop();
    this.#channel.hangUp();
  }

  #stop(): void {
    this.#phase = "over";
    this.#deadline.cancel();
    this.#rpc.abandon();
    this.#permissions.close();
  }
}
