import type { JsonObject } from "../base/json/narrow.ts";
import type { Narrator } from "./narrator/narrator.ts";
import type { Answer, Permission, Request } from "../model/state/requests.ts";
import type { RunSpec } from "../model/run-spec.ts";

/** Our side of a two-way agent: what to write to its stdin, and when. It owns no process and no file. */
export interface Dialogue {
  /** The agent has been started, or started again. */
  open(): void;
  /** An event from the agent, which its translator has already told. */
  hear(event: JsonObject): void;
  /** Asks the agent to stop. Returns false when there is no turn to cancel, so that signals follow at once. */
  cancel(): boolean;
  /** The agent has exited: stop any timers, and give a verdict if it left none. */
  close(): void;
}

export interface DialogueOptions extends Pick<RunSpec, "protocolVersion" | "startTimeoutMs"> {
  task: string;
  cwd: string;
  model: string | null;
  /** The session to continue. */
  resume: string | null;
  /** Under anything but `allow`, the agent must be made to ask. `Channel.request` applies the policy itself. */
  permission: Permission;
}

/** What a dialogue can do to the world. */
export interface Channel {
  /** The same narrator that the translator tells, for what only our side knows. */
  readonly out: Narrator;
  /** Whether the agent has given its verdict and has no background work open. */
  readonly settled: boolean;
  /** Writes one JSON line to the agent, and records it. */
  send(message: JsonObject): void;
  /**
   * Has a request decided, by the policy at once or by a person later. `respond` is called exactly once. The result
   * withdraws the request, if it is still open.
   */
  request(request: Request, respond: (answer: Answer) => void): () => void;
  /** The conversation is over: stdin is closed, and an agent that stays beyond the grace period is stopped. */
  hangUp(): void;
  /** Calls off the grace period of `hangUp`, for an agent that has gone back to work. */
  stayOn(): void;
  /** Stops the agent and starts it afresh; `open` is then called again. */
  restart(): void;
}
