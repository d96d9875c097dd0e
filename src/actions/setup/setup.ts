import { errorMessage } from "../../base/os/errors.ts";
import type { Board } from "../../monitor/board.ts";
import { shortHostName } from "../../store/config/machine-name.ts";
import type { MachineConfig } from "../../store/config/board-file.ts";
import type { SharedConfig } from "./config-files.ts";
import type { Executables } from "./executables.ts";
import { Host } from "./host.ts";
import { MachineSetup } from "./machine-setup.ts";
import type { Extras, SetupStep, Subject } from "./steps.ts";
import { surveyMachine } from "./survey.ts";

export interface SetupRequest extends Extras {
  machines: readonly MachineConfig[];
  executables: Executables;
  shared: SharedConfig;
  onProgress(machine: string, subject: Subject, sent?: number): void;
  onDone(machine: string, steps: SetupStep[]): void;
}

/** Sets up machines of a board, all at once. A failure is one of that machine's steps, and stops no other. */
export async function setUpMachines(board: Board, request: SetupRequest): Promise<void> {
  // Entries with one destination are one home, so they take turns.
  await Promise.all([...Map.groupBy(request.machines, destination).values()].map(async (configs) => {
    for (const config of configs) request.onDone(config.name, await setUpMachine(board, config, request));
  }));
}

async function setUpMachine(board: Board, config: MachineConfig, request: SetupRequest): Promise<SetupStep[]> {
  const onProgress = (subject: Subject, sent?: number): void => request.onProgress(config.name, subject, sent);
  const entries = board.exists ? board.configs.filter((each) => destination(each) === destination(config)) : [];
  // A bare host name might be that machine's too.
  const origin = board.configs.find(({ local }) => local)?.name ?? `${shortHostName()}, where setup ran`;
  try {
    onProgress("machine");
    const host = new Host(config.local ? null : board.connection(config));
    const survey = await surveyMachine(host, config);
    return await new MachineSetup(host, survey, { ...request, config, entries, origin, onProgress }).run();
  } catch (error) {
    return [{ subject: "machine", kind: "failed", what: errorMessage(error) }];
  }
}

function destination({ local, ssh }: MachineConfig): string | null {
  return local ? null : ssh;
}
