// Merging on another machine.
import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { errorMessage } from "../../base/os/errors.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { ProgramMissing } from "../../monitor/ssh/remote-program.ts";
import { type MergeResult, mergeResult, mergeResultSchema } from "./merge-result.ts";
import { commandsFromAfar } from "../../monitor/advice.ts";

/** The other side limits each check, and ssh notices a dead connection. */
const DEADLINE_MS = 24 * 3600_000;
const MAY_HAVE_ACTED = "It may have been merged. Merging it again is safe, and will tell.";

/** Merges runs of one machine with one command, so that a dry run sees them together. Gives one result for each. */
export async function mergeRemotely(
  entries: readonly RunEntry[],
  { dryRun, verify, timeoutMs }: { dryRun?: boolean; verify?: string; timeoutMs?: number },
): Promise<MergeResult[]> {
  const { machine } = entries[0]!;
  const args = [
    ...["merge", "--json", ...dryRun ? ["--dry-run"] : [], ...verify ? ["--verify", verify] : []],
    ...timeoutMs ? ["--timeout", `${Math.ceil(timeoutMs / 1000)}s`] : [],
    ...entries.map(({ snapshot }) => snapshot!.dir),
  ];
  let results: MergeResult[] = [];
  let [reason, isInDoubt] = ["", true];
  try {
    const { code, stdout, stderr } = await machine.remote!.run(args, "", DEADLINE_MS);
    results = stdout.split("\n").map((line) => v.safeParse(mergeResultSchema, tryParse(line)))
      .flatMap((parsed) => parsed.success ? [parsed.output] : []);
    reason = `${machine.name}: ${stderr.replace(/^agent-stream: /, "") || `agent-stream exited with ${code}.`}`;
    isInDoubt = code !== 2;
  } catch (error) {
    [reason, isInDoubt] = [errorMessage(error), !(error instanceof ProgramMissing)];
  }
  const failure = isInDoubt && !dryRun
    ? { code: "may-have-acted", reason: `${truncateLine(reason, 800).trim()} ${MAY_HAVE_ACTED}` }
    : { code: "refused-remotely", reason: truncateLine(reason, 800).trim() };
  return entries.map(({ id, name }) => {
    const result = results.find((each) => each.id === id) ??
      mergeResult({ id, name, status: "not-merged", ...failure });
    return { ...result, reason: result.reason && commandsFromAfar(result.reason, machine), machine: machine.name };
  });
}
