import { LOGIN_REQUIRED } from "../translate/rpc-error.ts";
import type { Channel, Dialogue, DialogueOptions } from "../../dialogue.ts";
import { asId, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import { compactJson } from "../../../base/json/nesting.ts";
import { Timer } from "../../../base/os/time.ts";
import { type Abilities, abilitiesOf, offer } from "./handshake.ts";
import { Permissions } from "./permissions.ts";
import { METHOD_NOT_FOUND, reasonGiven, type Reply, Rpc } from "./rpc.ts";
import { SessionSetup } from "./session-setup.ts";
import { Turn } from "./turn.ts";

export interface AcpOptions extends DialogueOptions {
  /** The version to offer. The agent's answer decides which is spoken. */
  protocolVersion: number;
  /** How long the agent has to get from its start to taking the prompt. */
  startupMs: number;
}

const CLOSE_PATIENCE_MS = 2000;

/**
 * Takes an Agent Client Protocol agent through one turn. The translator tells whatever the agent's output shows,
 * error responses included; this tells only what the output cannot show.
 */
export class AcpClient implements Dialogue {
  readonly #channel: Channel;
  readonly #options: AcpOptions;
  readonly #rpc: Rpc;
  readonly #permissions: Permissions;
  readonly #turn = new Turn();
  readonly #deadline = new Timer();
  #phase: "starting" | "prompted" | "closing" | "over" = "starting";
  #offered: number;
  #abilities: Abilities | null = null;
  #sessionId: string | null = null;
  #cancelled = false;
  /** Why we gave up, kept in case the output ends without a verdict. */
  #failure: [subtype: string, cause: string] | null = null;

  constructor(channel: Channel, options: AcpOptions) {
    this.#channel = channel;
    this.#options = options;
    this.#offered = options.protocolVersion;
    this.#rpc = new Rpc((message) => channel.send(message));
    this.#permissions = new Permissions(channel, this.#rpc, options.permission);
  }

  open(): void {
    if (this.#phase !== "starting") return;
    this.#awaitStartup();
    this.#rpc.call("initialize", offer(this.#offered), (reply) => this.#initialized(reply));
  }

  hear(event: JsonObject): void {
    const { id, method } = event;
    const params = asObject(event.params);
    if (typeof method !== "string") this.#rpc.settle(event);
    else if (asId(id) !== null) this.#answer(id, method, params);
    else if (method === "session/update") this.#updated(params.sessionId, asObject(params.update));
    else if (method === "$/cancel_request") this.#permissions.withdraw(params.requestId);
  }

  cancel(): boolean {
    if (this.#cancelled) return false;
    this.#cancelled = true;
    if (this.#phase !== "prompted") {
      this.#hangUp();
      return false;
    }
    this.#deadline.cancel();
    this.#rpc.notify("session/cancel", { sessionId: this.#sessionId });
    this.#permissions.close();
    // An idle agent has nothing to confirm, and only closing the session stops its background work.
    if (this.#turn.inBackground) this.#end();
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
    this.#abilities = abilitiesOf(reply.result);
    if (this.#abilities) return this.#openSession(this.#abilities);
    const chosen = compactJson(reply.result.protocolVersion ?? null);
    this.#fail("unsupported_protocol", `the agent answered with ACP version ${chosen}; agent-stream speaks 1 and 2`);
  }

  #openSession({ version, resumeMethod }: Abilities): void {
    const { cwd, resume, model, permission } = this.#options;
    const method = resume === null ? "session/new" : resumeMethod;
    if (method === null) return this.#fail("cannot_resume", "this agent cannot continue a session; start a new run");
    this.#rpc.call(method, { ...(resume !== null && { sessionId: resume }), cwd, mcpServers: [] }, (reply) => {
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
        ready: () => this.#prompt(version),
        fail: (subtype, cause) => this.#fail(subtype, cause),
      }, reply.result).start();
    });
  }

  #prompt(version: 1 | 2): void {
    this.#phase = "prompted";
    // Protocol 2 confirms a prompt at once. Protocol 1 may rightly be silent for as long as the model thinks.
    if (version === 1) this.#deadline.cancel();
    else this.#awaitStartup();
    const prompt = [{ type: "text", text: this.#options.task }];
    this.#rpc.call("session/prompt", { sessionId: this.#sessionId, prompt }, (reply) => {
      if (!reply.ok) this.#refused("session/prompt", reply.error);
      else if (version === 1 || typeof reply.result.stopReason === "string") this.#end();
      else if (!this.#turn.inBackground) this.#deadline.cancel();
    });
  }

  /** An agent waits for ever on a request that is not answered. */
  #answer(id: unknown, method: string, params: JsonObject): void {
    if (method === "session/request_permission") this.#permissions.ask(id, params);
    else if (method === "elicitation/create") this.#rpc.answer(id, { action: "decline" });
    else this.#rpc.refuse(id, METHOD_NOT_FOUND, `Method not found: ${method}`);
  }

  #updated(sessionId: unknown, update: JsonObject): void {
    this.#permissions.observe(sessionId, update);
    if (this.#phase !== "prompted" || this.#abilities?.version !== 2) return;
    if (sessionId !== this.#sessionId || update.sessionUpdate !== "state_update") return;
    const change = this.#turn.hear(update);
    if (change === null) return;
    if (change.kind === "busy") this.#deadline.cancel();
    else if (change.kind === "background" && !this.#cancelled) this.#awaitBackground(change.patienceMs);
    else this.#end();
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
    this.#failure = ["error", `the agent refused ${method}: ${reasonGiven(error)}`];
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
    this.#rpc.call("session/close", { sessionId: this.#sessionId }, () => this.#hangUp());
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
