// A task that waits out a usage limit lends its slot to another, and takes the next free one when it goes on.
import { changeQueue, type Queue } from "./queue-files.ts";

export function freeSlots({ jobs, slots }: Queue): number {
  return jobs - slots.filter(({ use }) => use === "running").length;
}

export function lendSlot(id: string): Promise<void> {
  return changeQueue(({ slots }) => {
    for (const slot of slots) if (slot.id === id) slot.use = "limited";
  });
}

/** False while none is free. No new task starts until it has one. */
export function tryRegainSlot(id: string): Promise<boolean> {
  return changeQueue((queue) => {
    const slot = queue.slots.find((each) => each.id === id);
    if (!slot || slot.use === "running") return true;
    slot.use = freeSlots(queue) > 0 ? "running" : "waking";
    return slot.use === "running";
  });
}
