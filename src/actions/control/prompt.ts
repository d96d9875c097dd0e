import { RunMonitor } from "../../monitor/run-monitor.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { pollUntil, sleep } from "../../base/os/time.ts";
import { requireAvailable } from "../available-actions.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { claimPrompt, postPrompt, type Receipt, takeReceipt } from "../../store/record/inbox.ts";
import { InteractiveRecord } from "../../recorder/interactive/record.ts";
import { startSidecar } from "../../recorder/interactive/start-sidecar.ts";

const LOOK_MS = 200;
/** Long enough to type a prompt and see it taken, and shorter than a command over ssh may take. */
const RECEIPT_PATIENCE_MS = 45_000;

/** Waits until an interactive agent has finished its turn. Throws if it comes to need a person, or the time is up. */
export async function waitForTurn(run: RunMonitor, timeoutMs = Infinity): Promise<RunEntry> {
  for (
    const giveUpAt = performance.now() + timeoutMs;;
    await sleep(run.machine.remote ? run.machine.pollMs : LOOK_MS)
  ) {
    const entry = await run.look();
    requireAvailable(entry, "send");
    if (entry.health !== "working") return entry;
    if (performance.now() > giveUpAt) {
      throw new Refusal(
        "still-open",
        "the agent is still working, so nothing was sent.",
        124,
      );
    }
  }
}

/** Gives an interactive agent on this computer its next prompt, and resolves once the agent has taken it. */
export async function sendPrompt(run: RunMonitor, text: string, timeoutMs?: number): Promise<RunEntry> {
  const { dir } = run;
  requireOwner(dir);
  for (;; await sleep(LOOK_MS)) {
    const entry = await waitForTurn(run, timeoutMs);
    const name = postPrompt(dir, text);
    await wakeSidecar(dir);
    const seen: { receipt: Receipt | null } = { receipt: null };
    await pollUntil(() => (seen.receipt = takeReceipt(dir, name)) !== null, RECEIPT_PATIENCE_MS);
    if (seen.receipt?.code === "taken") return entry;
    if (seen.receipt?.code === "refused") {
      throw new Refusal("not-delivered", `the prompt was not taken: ${seen.receipt.message}`);
    }
    if (seen.receipt) continue;
    const fate = claimPrompt(dir, name) ? "nothing was typed" : "it may have been typed";
    throw new Refusal(
      "not-taken-yet",
      `the agent did not take the prompt in time, and ${fate}. See \`agent-stream explain\`.`,
    );
  }
}

/** Makes sure that an interactive agent has a sidecar, to pass on what is in its inbox. */
export async function wakeSidecar(dir: string): Promise<void> {
  using record = await InteractiveRecord.open(dir);
  if (record && !record.ended) startSidecar(dir);
}
