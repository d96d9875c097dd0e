import { asObject, tryParse } from "../../base/json/narrow.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import { detailLines, type LoggedRequest } from "../../model/state/requests.ts";
import { Board } from "../../monitor/board.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import type { Push } from "../../store/outbox.ts";
import type { Redactor } from "../redact/redactor.ts";

/** Far more than a push can show. */
const MAX_DETAIL = 64 * 1024;
const WITHHELD = "Its text is left out, since it could not be checked for secrets.";

/** What may leave the machine. `lines` are those of the request that it tells of; none if they cannot be shown. */
export interface RedactedPush {
  push: Push;
  lines: string[];
  /** Nothing was taken out of the request. */
  isWhole: boolean;
}

/** Never rejects: a push that cannot be redacted must still go, and so goes with nothing that an agent wrote. */
export async function redactPush(push: Push, request: LoggedRequest | null): Promise<RedactedPush> {
  try {
    const detail = request?.detail.slice(0, MAX_DETAIL) ?? "";
    const show = (detail: string): string => request ? detailLines({ ...request, detail }).join("\n") : "";
    // All at once, so that a secret that is whole in one text is known where another has cut it short. The request is
    // there twice, since showing it spells out control characters that cleaning it removes.
    const given = [push.headline, push.reason, tryParse(push.json), detail, show(detail)] as const;
    const redactor = await openRedactor(push.record);
    const [headline, reason, json, safeDetail, safeShown] = await redactor.redactData(given, { keys: true });
    const shown = safeDetail === sanitise(detail) ? safeShown : show(safeDetail);
    return {
      push: { ...push, headline, reason, json: JSON.stringify(json ?? {}) },
      lines: request && request.detail === detail ? shown.split("\n") : [],
      isWhole: shown === show(detail),
    };
  } catch {
    return { push: withoutText(push), lines: [], isWhole: false };
  }
}

async function openRedactor(record: Push["record"]): Promise<Redactor> {
  const { Redactor, redactorForRecord } = await import("../redact/redactor.ts");
  if (record === null) return new Redactor();
  if (record.machine === null) return await redactorForRecord(new LocalMachine([record.dir]), record.dir);
  const board = new Board(record.board ?? undefined);
  try {
    await using run = await board.openRun(record.machine, record.dir);
    return await redactorForRecord(run.machine, run.dir);
  } finally {
    await board.close();
  }
}

function withoutText(push: Push): Push {
  const { id = null, name = null, needs_person } = asObject(tryParse(push.json));
  const { machine, health } = push;
  return {
    ...push,
    headline: `${push.record ? `${typeof name === "string" ? name : "A run"} on ` : ""}${machine} is ${health}`,
    reason: WITHHELD,
    json: JSON.stringify({ id, name, machine, health, reason: WITHHELD, needs_person, state: null }),
  };
}
