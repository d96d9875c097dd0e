// The protocol does not say what a mode means, so modes are known by the names that agents give them.
import { findSetting, type Setting } from "./settings.ts";

/** In order of preference. "#agent" is Copilot's; Codex's normaliseId "agent" lets a model decide. */
const ASKING = ["default", "ask", "manual", "alwaysask", "readonly", "#agent"];
/** Stricter than asking, so they are kept, but never chosen: they change what the agent sets out to do. */
const PLANNING = ["plan", "#plan"];
const UNASKED_NAME = /^agent$|auto|bypass|yolo|accept|fullaccess|workspacewrite|allowall|dontask|neverask|danger/;
const UNASKED_DESCRIPTION = /auto(matically)?[- ](approv|accept)|never asks?|without (asking|approval|prompt)/i;
const ALLOW_ALL_SWITCH = /^(allowall|autoapprove|yolo|bypasspermissions)$/;

export type AskingStep =
  | { kind: "change"; setting: Setting; value: string | boolean }
  | { kind: "impossible"; setting: Setting }
  | { kind: "unknown"; mode: string | null };

/** Lists what must change for a session to ask before it acts. Empty when it already asks. */
export function planAskingSteps(settings: readonly Setting[]): AskingStep[] {
  return [...planModeStep(findSetting(settings, "mode")), ...settings.flatMap(planSwitchStep)];
}

function planModeStep(setting: Setting | undefined): AskingStep[] {
  if (!setting) return [{ kind: "unknown", mode: null }];
  const mode = String(setting.current);
  if ([...ASKING, ...PLANNING].includes(normaliseId(mode))) return [];
  const [asking] = ASKING.flatMap((name) => setting.choices.filter(({ value }) => normaliseId(value) === name));
  if (asking) return [{ kind: "change", setting, value: asking.value }];
  const description = setting.choices.find(({ value }) => value === mode)?.description ?? "";
  const unasked = UNASKED_NAME.test(normaliseId(mode)) || UNASKED_DESCRIPTION.test(description);
  return [unasked ? { kind: "impossible", setting } : { kind: "unknown", mode }];
}

function planSwitchStep(setting: Setting): AskingStep[] {
  if (!ALLOW_ALL_SWITCH.test(normaliseId(setting.id))) return [];
  if (setting.current === true) return [{ kind: "change", setting, value: false }];
  return setting.current === "on" ? [{ kind: "change", setting, value: "off" }] : [];
}

/** An id without its case and punctuation; of a URL, only the fragment. */
function normaliseId(id: string): string {
  return id.slice(Math.max(0, id.lastIndexOf("#"))).toLowerCase().replace(/[^a-z#]/g, "");
}
