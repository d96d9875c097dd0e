// The parts of `setup` that the installed program does on its own machine.
import { DEFAULT_HOOK_AGENT, HOOKED_AGENTS, importAdapter } from "../../agents/adapters.ts";
import { errorMessage } from "../../base/os/errors.ts";
import { PRIVATE_FILE } from "../../base/os/files.ts";
import { findProgram } from "../../base/os/programs.ts";
import { tildePath } from "../../base/text/units.ts";
import { readUserText } from "../../base/user-files/read.ts";
import { installService, isServiceRunning, serviceFiles } from "../fleet/service.ts";
import { copyPath, type SetupStep, type Subject } from "./steps.ts";

/** Installs the hooks of the default agent, and of every other that is on the PATH. */
export async function setUpHooks(dryRun: boolean): Promise<SetupStep[]> {
  const agents = HOOKED_AGENTS.filter((name) => name === DEFAULT_HOOK_AGENT || "path" in findProgram(name, "/"));
  return await Promise.all(agents.map((name) => orFailure("hooks", () => setUpHooksOf(name, dryRun))));
}

async function setUpHooksOf(agent: string, dryRun: boolean): Promise<SetupStep> {
  const { installHooks, settingsPath } = await (await importAdapter(agent))!.hookSettings();
  const path = settingsPath(undefined);
  const what = `${agent}, in ${short(path)}`;
  const before = readUserText(path);
  if (before !== null && tryOnCopy(path, before, (settings) => installHooks({ settings })) === before) {
    return { subject: "hooks", kind: "same", what };
  }
  const copy = before === null ? undefined : keepCopy(path, dryRun);
  return { subject: "hooks", kind: "changed", what, copy, advice: dryRun ? undefined : installHooks({}) };
}

/** What an edit would make of a file's text. */
function tryOnCopy(path: string, text: string, edit: (path: string) => void): string | null {
  const scratch = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(scratch, text);
    edit(scratch);
    return readUserText(scratch);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(scratch, () => path);
    throw error;
  } finally {
    Deno.removeSync(scratch);
  }
}

/** Installs the fleet's timer, unless the same one is running. */
export async function setUpTimer(dryRun: boolean): Promise<SetupStep[]> {
  const step = await orFailure("timer", async () => {
    const options = { roster: null, machine: null };
    const files = serviceFiles(options).map((file) => ({ ...file, before: readUserText(file.path) }));
    const what = short(files.at(-1)!.path);
    const outdated = files.filter(({ text, before }) => text !== before);
    if (outdated.length === 0 && await isServiceRunning()) return { subject: "timer", kind: "same", what };
    const copies = outdated.filter(({ before }) => before !== null).map(({ path }) => keepCopy(path, dryRun));
    if (!dryRun) await installService(options);
    return { subject: "timer", kind: "changed", what, copy: copies.join(" and ") || undefined };
  });
  return [step];
}

function keepCopy(path: string, dryRun: boolean): string {
  const copy = copyPath(path);
  if (!dryRun) Deno.writeFileSync(copy, Deno.readFileSync(path), { createNew: true, mode: PRIVATE_FILE });
  return short(copy);
}

function orFailure(subject: Subject, act: () => Promise<SetupStep>): Promise<SetupStep> {
  return act().catch((error) => ({ subject, kind: "failed", what: errorMessage(error) }));
}

function short(path: string): string {
  return tildePath(path, Deno.env.get("HOME") ?? null);
}
