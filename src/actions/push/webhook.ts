import { asObject, tryParse } from "../../base/json/narrow.ts";
import { inertJson } from "../../base/text/sanitise.ts";
import type { Push } from "../../store/outbox.ts";
import { send } from "./http.ts";

/** Posts the run's list entry, with a `text` that Slack and its imitators show. */
export function postWebhook(url: string, { json, machine, headline, reason, link }: Push): Promise<void> {
  // In Slack, an agent's <!channel> would ring everyone.
  const text = `${headline}: ${reason}`.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const body = inertJson({ ...asObject(tryParse(json)), machine, text: link ? `${text}\n${link}` : text, url: link });
  return send(url, { headers: { "content-type": "application/json" }, body });
}
