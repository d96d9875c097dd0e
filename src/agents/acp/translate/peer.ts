import { asArray, asNumber, asObject, firstText, type JsonObject } from "../../../base/json/narrow.ts";

const DIALECTS = ["copilot", "gemini", "opencode"] as const;

/** What the agent said of itself in answer to `initialize`. */
export class Peer {
  protocol: number | null = null;
  /** The agents whose habits cannot be told from the shape of a message alone. */
  dialect: typeof DIALECTS[number] | null = null;
  loginMethods: string[] = [];

  introduce(result: JsonObject): void {
    const name = firstText(asObject(result.info ?? result.agentInfo).name)?.toLowerCase() ?? "";
    this.protocol = asNumber(result.protocolVersion);
    this.dialect = DIALECTS.find((dialect) => name.includes(dialect)) ?? null;
    this.loginMethods = asArray(result.authMethods).map(asObject)
      .flatMap((method) => firstText(method.name, method.methodId, method.id) ?? []);
  }
}
