// The protocol does not say what a mode means, so modes are known by the names that agents give them.
import { findSetting, type Setting } from "./settings.ts";

/** In order of preference. "#agent" is Copilot's; Codex's plain "agent" lets a model decide. */
const ASKING = ["default", "ask", "manual", "alwaysask", "readonly", "#agent"];
/** Stricter than asking, so they are kept, but never chosen: they change what the agent sets out to do. */
const PLANNING = ["plan", "#plan"];
const UNASKED_NAME = /^agent$|auto|bypass|yolo|accept|fullaccess|workspacewrite|allowall|dontask|neverask|danger/;
const UNASKED_DESCRIPTION = /auto(matically)?[- ](approv|accept)|never asks?|without (asking|approval|prompt)/i;
const ALLOW_ALL_SWITCH = /^(allowall|autoapprove|yolo|bypasspermissions)$/;

export type Remedy =
  | { kind: "change"; setting: Setting; value: string | boolean }
  | { kind: "impossible"; setting: Setting }
  | { kind: "unknown"; mode: string | null };

/** What stands between a session and asking before it acts. Empty when it already asks. */
export function remediesToAsk(settings: readonly Setting[]): Remedy[] {
  return [...modeRemedy(findSetting(settings, "mode")), ...settings.flatMap(switchRemedy)];
}

function modeRemedy(setting: Setting | undefined): Remedy[] {
  if (!setting) return [{ kind: "unknown", mode: null }];
  const mode = String(setting.current);
  if ([...ASKING, ...PLANNING].includes(plain(mode))) return [];
  const [asking] = ASKING.flatMap((name) => setting.choices.filter(({ value }) => plain(value) === name));
  if (asking) return [{ kind: "change", setting, value: asking.value }];
  const description = setting.choices.find(({ value }) => value === mode)?.description ?? "";
  const unasked = UNASKED_NAME.test(plain(mode)) || UNASKED_DESCRIPTION.test(description);
  return [unasked ? { kind: "impossible", setting } : { kind: "unknown", mode }];
}

function switchRemedy(setting: Setting): Remedy[] {
  if (!ALLOW_ALL_SWITCH.test(plain(setting.id))) return [];
  if (setting.current === true) return [{ kind: "change", setting, value: false }];
  return setting.current === "on" ? [{ kind: "change", setting, value: "off" }] : [];
}

/** An id without its case and punctuation; of a URL, only the fragment. */
function plain(id: string): string {
  return id.slice(Math.max(0, id.lastIndexOf("#"))).toLowerCase().replace(/[^a-z#]/g, "");
}
