import { truncateLine } from "../../../base/text/sanitise.ts";
import { asArray, asObject, asString, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import type { AcpConnection } from "./connection.ts";

/** Tracks which session is ours, since subagents share the connection, and which model it uses. */
export class AcpSession {
  isOpen = false;
  readonly #out: Narrator;
  readonly #connection: AcpConnection;
  #id: string | null = null;
  #chosenModel: string | null = null;
  /** Claude's choice is an alias such as "default"; the model behind it comes later. */
  #actualModel: string | null = null;
  #announced = "";

  constructor(out: Narrator, connection: AcpConnection) {
    this.#connection = connection;
    this.#out = out;
  }

  reset(): void {
    this.isOpen = false;
    this.#id = this.#chosenModel = this.#actualModel = null;
  }

  expect(id: string | null): void {
    this.#id = id;
  }

  /** Whether a session is ours. The answer to a resume need not name it; then the first to be heard of is. */
  owns(id: string | null): boolean {
    this.#id ??= id;
    return id === null || id === this.#id;
  }

  open(result: JsonObject): void {
    this.isOpen = true;
    this.#id = asString(result.sessionId) ?? this.#id;
    this.#choose(readModel(result));
    this.announce();
  }

  onSetting(result: JsonObject, asked: JsonObject): void {
    this.#choose(readModel(result) ?? asString(asked.modelId));
    this.announce();
  }

  onUpdate(update: JsonObject): void {
    this.#choose(readModel(update));
    this.#actualModel = firstText(asObject(update._meta)["_claude/model"]) ?? this.#actualModel;
  }

  /** Writes the start line if it has changed. Not after a verdict, which a start line would set aside. */
  announce(): void {
    const { name } = this.#connection;
    // The brackets say that this is the program's name, not a model's.
    const model = this.#actualModel ?? this.#chosenModel ?? (name ? `(${truncateLine(name, 34)})` : undefined);
    const key = `${model} ${this.#id}`;
    if (!this.isOpen || this.#id === null || key === this.#announced || this.#out.verdict === "success") return;
    if (this.#announced !== "" && this.#out.verdict !== null) return;
    this.#announced = key;
    this.#out.started({ model, session: this.#id });
  }

  #choose(model: string | null): void {
    if (model === null || model === this.#chosenModel) return;
    this.#chosenModel = model;
    this.#actualModel = null;
  }
}

function readModel(holder: JsonObject): string | null {
  const options = asArray(holder.configOptions).map(asObject);
  const option = options.find(({ category }) => category === "model") ??
    options.find(({ id, configId }) => (configId ?? id) === "model");
  return firstText(option?.currentValue, asObject(holder.models).currentModelId);
}
