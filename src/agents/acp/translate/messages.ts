import { asId, asObject, asString, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import { MAX_ANSWER_LENGTH } from "../../narrator/last-message.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { ErrorText } from "../../cursor/error-text.ts";
import type { AcpConnection } from "./connection.ts";
import { unwrapJsonMessage } from "./rpc-error.ts";

const MAX_REMEMBERED = 64;
const MAX_SUBAGENT_TEXT = 65_536;
const GEMINI_RETRY = /^\[Retry (\d+\/\d+)\] (.*?)(?:\.? Retrying in (\S+?)\.\.\.)?\s*$/s;
const GEMINI_STATUS = /^(\[MODE_UPDATE\] \w+|_\[Stream interrupted\..*\]_)$/;

/** Shows the agent's words, each once, without the errors and notices that its program sends as words. */
export class AcpMessages {
  /** Copilot's only sign of a fatal error is a last chunk that starts with "Error: ". It waits here for a next. */
  #heldError: string | null = null;
  /** Copilot says that the user stopped the turn, and then ends it as if all were well. */
  saidCancelled = false;
  isStreaming = false;
  readonly lastWords = new ErrorText();
  readonly #out: Narrator;
  readonly #connection: AcpConnection;
  /** What has been shown of each recent message. Messages without an id share one entry. */
  readonly #shown = new BoundedMap<string, string>(MAX_REMEMBERED);
  #current: string | null = null;
  #subagent: { key: string; text: string; thought: boolean } | null = null;

  constructor(out: Narrator, connection: AcpConnection) {
    this.#out = out;
    this.#connection = connection;
  }

  /** Shows text. Returns whether the model said something, as opposed to thinking or its program talking. */
  onUpdate(kind: string, update: JsonObject): boolean {
    const thought = kind.startsWith("agent_thought");
    const key = messageKey(kind, update);
    let text = readText(update.content);
    if (text === "" || this.#tellIfNotice(text, thought)) return false;
    if (asObject(update._meta).reset === true) this.#endMessage();
    if (key !== this.#current) this.#endMessage();

    const before = this.#shown.get(key) ?? "";
    const whole = !kind.endsWith("_chunk");
    if (whole || before.length < MAX_ANSWER_LENGTH) this.#shown.set(key, whole ? text : before + text);
    if (whole && text.startsWith(before)) text = text.slice(before.length);
    else if (whole && before.trim() === text.trim()) text = "";
    else if (whole) {
      this.#out.endMessage();
      this.lastWords.endMessage();
    }

    this.#current = key;
    this.isStreaming = true;
    if (thought) this.#out.thinkMore(text);
    else this.#out.sayMore(text);
    if (!thought) this.lastWords.add(text);
    if (whole) {
      this.#out.endMessage();
      if (!thought && text !== "") this.#out.setAnswer(this.#shown.get(key)!);
    }
    return !thought && text.trim() !== "";
  }

  /** Shows text that trails the end of the turn. If it goes on with the last message, the answer is all of it. */
  onLateUpdate(kind: string, update: JsonObject): boolean {
    const spoke = this.onUpdate(kind, update);
    if (spoke) this.#out.setAnswer(this.#shown.get(messageKey(kind, update)) ?? "");
    return spoke;
  }

  /** Gathers a subagent's chunks to quote them whole, since it talks at the same time as others. */
  onSubagentUpdate(kind: string, update: JsonObject): void {
    const key = `sub ${messageKey(kind, update)}`;
    const text = readText(update.content);
    if (!kind.endsWith("_chunk") && this.#shown.has(key)) return;
    if (text !== "") this.#shown.set(key, "");
    if (this.#subagent?.key !== key || this.#subagent.text.length > MAX_SUBAGENT_TEXT) this.quoteSubagent();
    this.#subagent ??= { key, text: "", thought: kind.startsWith("agent_thought") };
    this.#subagent.text += text;
  }

  quoteSubagent(): void {
    if (this.#subagent?.thought) this.#out.think(this.#subagent.text);
    else if (this.#subagent) this.#out.quote(this.#subagent.text);
    this.#subagent = null;
  }

  /** Ends the current message, because something other than words has come. */
  interrupt(): void {
    this.#releaseError();
    this.quoteSubagent();
    this.#endMessage();
  }

  /** The program's own error, if that is what the last words were. */
  takeError(): string | null {
    const error = this.#heldError?.slice("Error: ".length) ??
      (this.#connection.mayBeCursor ? this.lastWords.error : null);
    this.lastWords.clear();
    this.#heldError = null;
    return error;
  }

  #endMessage(): void {
    this.#out.endMessage();
    this.lastWords.endMessage();
    this.isStreaming = false;
    if (this.#current?.endsWith(" ")) this.#shown.delete(this.#current);
    this.#current = null;
  }

  #releaseError(): void {
    if (this.#heldError === null) return;
    this.#current ??= messageKey("agent_message", {});
    this.#shown.set(this.#current, (this.#shown.get(this.#current) ?? "") + this.#heldError);
    this.#out.sayMore(this.#heldError);
    this.#heldError = null;
  }

  #tellIfNotice(text: string, thought: boolean): boolean {
    this.#releaseError();
    this.quoteSubagent();
    if (this.#connection.dialect === "gemini" && thought) {
      const [, attempt, cause, delay] = GEMINI_RETRY.exec(text.slice(0, 4096)) ?? [];
      if (attempt !== undefined) {
        this.retry(`${attempt}${delay ? ` in ${delay}` : ""}: ${unwrapJsonMessage(cause ?? "")}`);
      }
      return attempt !== undefined;
    }
    if (this.#connection.dialect !== "copilot" || thought) return false;
    if (text.startsWith("Error: ")) this.#heldError = text;
    else if (/^Info: .*Retrying/s.test(text)) this.retry(text.slice("Info: ".length));
    else if (text.startsWith("Info: Operation cancelled by user")) this.saidCancelled = true;
    else return false;
    return true;
  }

  /** Tells of a retry. What was streaming when the request broke is abandoned, and is no answer. */
  retry(text: string): void {
    this.#endMessage();
    this.#out.setAnswer("");
    this.#out.waiting("retry", text);
  }
}

/** Whether an update is one of the status lines that Gemini sends as if the model had said them. */
export function isStatusText(update: JsonObject, { dialect }: AcpConnection): boolean {
  return dialect === "gemini" && GEMINI_STATUS.test(readText(update.content).trim());
}

function messageKey(kind: string, update: JsonObject): string {
  return `${kind.replace("_chunk", "")} ${asId(update.messageId) ?? ""}`;
}

function readText(content: unknown): string {
  return (Array.isArray(content) ? content : [content]).map(asObject).map((block) => {
    if (block.type === "resource_link") return asString(block.uri) ?? "";
    return asString(block.text) ??
      (/^(image|audio|resource)$/.test(asString(block.type) ?? "") ? `[${block.type}]` : "");
  }).join("");
}
