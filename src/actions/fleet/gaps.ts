// What would keep this machine's agents from being looked after.
import { HOOKED_AGENTS, importAdapter } from "../../agents/adapters.ts";
import { UserError } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";
import { findProgram } from "../../base/os/programs.ts";
import { buildName } from "../../base/os/self.ts";
import { readUserText } from "../../base/user-files/read.ts";
import { Notifier } from "../../recorder/notify/notifier.ts";
import type { Gap } from "./relay.ts";
import type { SeatReport } from "./seat-report.ts";
import { isServiceRunning, serviceFiles } from "./service.ts";

/** `reports` are of this machine's seats. With none, it needs no timer, and has nothing to tell anybody. */
export async function findGaps(reports: readonly SeatReport[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const unhooked = await agentsWithoutHooks();
  if (unhooked.length > 0) gaps.push({ kind: "no-hooks", names: unhooked });
  if (reports.length === 0) return gaps;
  const outdated = reports.filter(({ status, written_by }) => status === "running" && written_by !== buildName());
  if (outdated.length > 0) gaps.push({ kind: "outdated", names: outdated.map(({ name }) => name) });
  if (!new Notifier().isOn) gaps.push({ kind: "tells-nobody" });
  const hasTimer = Deno.env.get("HOME") &&
    serviceFiles({ roster: null, machine: null }).every(({ path }) => fileInfo(path));
  if (!hasTimer) gaps.push({ kind: "no-timer" });
  else if (!await isServiceRunning()) gaps.push({ kind: "timer-stopped" });
  return gaps;
}

/** The agents on the PATH whose own settings do not mention agent-stream. */
async function agentsWithoutHooks(): Promise<string[]> {
  const names: string[] = [];
  for (const name of HOOKED_AGENTS.filter((each) => "path" in findProgram(each, "/"))) {
    const { settingsPath } = await (await importAdapter(name))!.hookSettings();
    try {
      if (!readUserText(settingsPath(undefined))?.includes("agent-stream")) names.push(name);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      names.push(name);
    }
  }
  return names;
}
