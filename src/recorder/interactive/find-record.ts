import { ancestry, isRunning, isSameProcess } from "../../base/processes/lookup.ts";
import { hostIdentity } from "../../base/processes/host-identity.ts";
import { listFolder, readRegularFile, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { currentFolder, resolve } from "../../base/os/paths.ts";
import type { Sender } from "./find-sender.ts";
import { waitForLock } from "../../base/os/lock.ts";
import { InteractiveRecord } from "./record.ts";
import type { EventIdentity } from "../../agents/interactive/adapter.ts";
import { pointersFolder } from "../../store/record/layout.ts";

/** In a seat's window, the folder of its record. */
export const SEAT_VARIABLE = "AGENT_STREAM_SEAT";

type Open = (dir: string | null | undefined) => Promise<InteractiveRecord | null>;

/**
 * The record that a hook belongs to, made if need be; null for a straggler of a record that has ended. `onOpen` is
 * told of each folder before it is opened, since that can fail.
 */
export async function recordFor(
  sender: Sender,
  event: EventIdentity,
  onOpen: (dir: string) => void,
): Promise<InteractiveRecord | null> {
  const open: Open = (dir) => {
    if (dir) onOpen(dir);
    return dir ? InteractiveRecord.open(dir) : Promise.resolve(null);
  };
  return await seatRecord(sender, open) ?? await ownRecord(sender, event, open);
}

/** Every process in a window inherits the variable, but only one at a time speaks for the seat. */
async function seatRecord({ id, agent: name }: Sender, open: Open): Promise<InteractiveRecord | null> {
  const record = await open(Deno.env.get(SEAT_VARIABLE));
  if (!record) return null;
  const { agent, speaker } = record.saved;
  const isWrapped = (): boolean =>
    [null, name].includes(record.state.agent) && !(speaker && isRunning(speaker)) &&
    ancestry(id.pid).some((each) => isSameProcess(each, agent));
  // A window whose command is `sh -c` is passed over in the search for the sender.
  const isPassedOver = (): boolean =>
    ancestry(agent.pid).some((each) => isSameProcess(each, id)) &&
    ancestry(Deno.ppid).some((each) => isSameProcess(each, agent));
  if (isSameProcess(id, speaker)) return record;
  if (isPassedOver()) record.saved.speaker = agent;
  else if (isWrapped()) record.saved.speaker = id;
  else {
    record[Symbol.dispose]();
    return null;
  }
  return record;
}

async function ownRecord(
  { id, agent, recognised }: Sender,
  { session, cwd, role }: EventIdentity,
  open: Open,
): Promise<InteractiveRecord | null> {
  const folder = pointersFolder();
  const { boot, namespace } = hostIdentity();
  const place = fileName(`${boot}${namespace}`);
  const byProcess = `${folder}/${place}.${id.pid}.${fileName(id.started)}`;
  // Whatever else runs hooks may run them for several agents, which only their sessions tell apart.
  const bySession = recognised ? byProcess : `${byProcess}.${fileName(session)}`;
  const follow = (pointer: string): ReturnType<Open> => open(readRegularFile(pointer, 4096).text);
  const known = await follow(bySession);
  if (known && !known.ended) return known;
  known?.[Symbol.dispose]();
  if (role === "leave" || role === "exit" || (known && role === "other")) return null;

  const { claimFolder, createInteractive } = await import("./create.ts");
  using _lock = await waitForLock(`${byProcess}.lock`);
  let record = await follow(bySession) ?? (role === "switch" ? await follow(byProcess) : null);
  if (!record || record.ended) {
    record?.[Symbol.dispose]();
    const subject = { agent, cwd: resolve(cwd ?? ".", currentFolder() ?? "/"), task: null, command: null };
    record = createInteractive(await claimFolder(), subject, id, null);
    record.saved.speaker = id;
    removeStalePointers(folder, place);
  }
  for (const pointer of [byProcess, bySession]) replaceFile(pointer, record.dir);
  return record;
}

function removeStalePointers(folder: string, here: string): void {
  for (const { name } of listFolder(folder)) {
    const [place, pid] = name.split(".");
    if (place === here && ancestry(Number(pid)).next().done) removeQuietly(`${folder}/${name}`);
  }
}

function fileName(text: string): string {
  return text.replace(/[^\w-]/g, "_").slice(0, 64);
}
