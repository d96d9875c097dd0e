import { asArray, asObject, asString, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import type { RpcRequest } from "./rpc.ts";

interface Choice {
  value: string;
  name: string;
  description: string;
}

/** Something about a session that can be chosen, however the agent's protocol spells it. */
export interface Setting {
  id: string;
  category: string;
  /** A switch is a boolean. */
  current: string | boolean;
  choices: readonly Choice[];
  method: "session/set_config_option" | "session/set_mode" | "session/set_model";
}

/** The settings in the answer that opened a session. Protocol 1's older `modes` and `models` only fill gaps. */
export function readSettings(session: JsonObject): Setting[] {
  const settings = asArray(session.configOptions).flatMap((option) => readConfigOption(asObject(option)));
  const { currentModeId, availableModes } = asObject(session.modes);
  const { currentModelId, availableModels } = asObject(session.models);
  const older = [
    ["mode", "session/set_mode", currentModeId, availableModes],
    ["model", "session/set_model", currentModelId, availableModels],
  ] as const;
  for (const [category, method, current, available] of older) {
    if (typeof current !== "string" || findSetting(settings, category)) continue;
    settings.push({ id: category, category, current, choices: readChoices(available), method });
  }
  return settings;
}

export function findSetting(settings: readonly Setting[], category: string): Setting | undefined {
  return settings.find((setting) => setting.category === category) ?? settings.find(({ id }) => id === category);
}

/** Builds the request that gives a setting a new value. */
export function buildChange(sessionId: string, setting: Setting, value: string | boolean, version: 1 | 2): RpcRequest {
  const { method, id: configId } = setting;
  if (method === "session/set_mode") return { method, params: { sessionId, modeId: String(value) } };
  if (method === "session/set_model") return { method, params: { sessionId, modelId: String(value) } };
  if (typeof value === "boolean") return { method, params: { sessionId, configId, type: "boolean", value } };
  if (version === 2) return { method, params: { sessionId, configId, type: "id", value } };
  return { method, params: { sessionId, configId, value } };
}

function readConfigOption(option: JsonObject): Setting[] {
  const id = firstText(option.configId, option.id);
  const current = option.currentValue;
  if (id === null || (typeof current !== "string" && typeof current !== "boolean")) return [];
  const category = asString(option.category) ?? "";
  return [{ id, category, current, choices: readChoices(option.options), method: "session/set_config_option" }];
}

function readChoices(list: unknown): Choice[] {
  const ungrouped = asArray(list).map(asObject).flatMap((entry) => "options" in entry ? asArray(entry.options) : entry);
  return ungrouped.map(asObject).flatMap((entry) => {
    const value = firstText(entry.value, entry.modelId, entry.id);
    if (value === null) return [];
    return { value, name: asString(entry.name) ?? value, description: asString(entry.description) ?? "" };
  });
}
