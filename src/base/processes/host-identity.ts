import { system } from "../system/current.ts";

/** Tells one machine, and one start of it, from another. */
export interface HostIdentity {
  host: string;
  boot: string;
  namespace: string;
  /** Only where the host name can change by itself, as a Mac's does with its network. */
  machine_id?: string;
}

let place: HostIdentity | undefined;

/** This machine, this start of it and this set of process ids. A part that the system will not tell is "". */
export function hostIdentity(): HostIdentity {
  return place ??= {
    host: hostName(),
    boot: system.bootId(),
    namespace: system.pidNamespace(),
    machine_id: system.machineId() || undefined,
  };
}

function hostName(): string {
  try {
    return Deno.hostname().trim();
  } catch {
    return "";
  }
}
