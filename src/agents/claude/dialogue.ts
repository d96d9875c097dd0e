import { asId, asObject, asString, isTooDeep, type JsonObject, MAX_NESTING } from "../../base/json/narrow.ts";
import { Timer } from "../../base/os/time.ts";
import type { Answer } from "../../model/state/requests.ts";
import type { Channel, Dialogue, DialogueOptions } from "../dialogue.ts";
import { elicitationDetail, elicitationResult } from "./elicitation.ts";
import { parseQuestions, type Question, requestDetail } from "./requests.ts";

/** A task that finished during the turn starts another turn right after the result. */
const NEXT_TURN_PATIENCE_MS = 500;
/** As long as `claude -p` itself waits for a background command. */
const BACKGROUND_PATIENCE_MS = 600_000;

/** Claude's two-way mode, in which it asks us for permission instead of refusing itself. */
export class ClaudeDialogue implements Dialogue {
  readonly #channel: Channel;
  readonly #task: string;
  /** How to withdraw each open request. */
  readonly #open = new Map<unknown, () => void>();
  readonly #hangUpTimer = new Timer();
  #cancelled = false;

  constructor(channel: Channel, { task }: DialogueOptions) {
    this.#channel = channel;
    this.#task = task;
  }

  open(): void {
    this.#channel.send({ type: "user", message: { role: "user", content: this.#task } });
  }

  hear(event: JsonObject): void {
    if (event.type === "control_request" && asId(event.request_id) !== null) {
      this.#onRequest(event.request_id, asObject(event.request));
    }
    if (event.type === "control_cancel_request") this.#open.get(event.request_id)?.();
    // Claude stays for more messages until its stdin is closed, and closing it early turns requests into denials.
    if (this.#channel.out.verdict === null || this.#open.size > 0) {
      this.#hangUpTimer.cancel();
      return this.#channel.stayOn();
    }
    const patience = this.#cancelled ? 0 : this.#channel.settled ? NEXT_TURN_PATIENCE_MS : BACKGROUND_PATIENCE_MS;
    this.#hangUpTimer.start(patience, () => this.#channel.hangUp());
  }

  cancel(): boolean {
    if (this.#channel.out.verdict !== null) return false;
    this.#cancelled = true;
    this.#channel.send({ type: "control_request", request_id: "interrupt", request: { subtype: "interrupt" } });
    for (const withdraw of [...this.#open.values()]) withdraw();
    return true;
  }

  close(): void {
    this.#hangUpTimer.cancel();
  }

  #onRequest(id: unknown, request: JsonObject): void {
    const reply = (response: JsonObject): void =>
      this.#channel.send({ type: "control_response", response: { request_id: id, ...response } });
    const isElicitation = request.subtype === "elicitation";
    if (request.subtype !== "can_use_tool" && !isElicitation) {
      this.#channel.out.unhandled(asString(request.subtype) ?? "?", "claude request");
      return reply({ subtype: "error", error: `agent-stream does not handle ${asString(request.subtype)}` });
    }
    if (isTooDeep(request)) {
      const error = `the request was refused: it is nested more than ${MAX_NESTING} levels deep`;
      this.#channel.out.warning(error);
      return reply({ subtype: "error", error });
    }
    const questions = parseQuestions(request.tool_name, request.input);
    let answered = false;
    const withdraw = this.#channel.request(
      // As input, a server's question is never accepted by a policy.
      isElicitation
        ? { kind: "input", detail: elicitationDetail(request) }
        : { kind: questions.length > 0 ? "input" : "permission", detail: requestDetail(request) },
      (answer) => {
        answered = true;
        this.#open.delete(id);
        if (answer.how === "withdrawn") return;
        const response = isElicitation ? elicitationResult(answer, request) : decision(answer, request, questions);
        reply({ subtype: "success", response });
      },
    );
    if (!answered) this.#open.set(id, withdraw);
  }
}

/** What Claude is told of an answer. */
export function decision(answer: Answer, request: JsonObject, questions: Question[]): JsonObject {
  const input = asObject(request.input);
  if (answer.how === "deny") return { behavior: "deny", message: answer.message ?? "The user declined this." };
  if (answer.how !== "reply") return { behavior: "allow", updatedInput: input };
  // One line for each question, when there are as many; otherwise every question gets the whole text.
  const lines = answer.text.split("\n");
  const answers = questions.map(({ text }, at) => [text, lines.length === questions.length ? lines[at] : answer.text]);
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}
