/** Tells one machine, and one start of it, from another. */
export interface HostIdentity {
  host: string;
  boot: string;
  namespace: string;
}

let place: HostIdentity | undefined;

/** This machine, this start of it and this set of process ids. A part that the system will not tell is "". */
export function hostIdentity(): HostIdentity {
  return place ??= {
    host: orEmpty(() => Deno.hostname()),
    boot: orEmpty(Deno.build.os === "linux" ? () => Deno.readTextFileSync("/proc/sys/kernel/random/boot_id") : macBoot),
    namespace: orEmpty(() => Deno.readLinkSync("/proc/self/ns/pid")),
  };
}

function macBoot(): string {
  const { stdout } = new Deno.Command("/usr/sbin/sysctl", { args: ["-n", "kern.bootsessionuuid"] }).outputSync();
  return new TextDecoder().decode(stdout);
}

function orEmpty(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return "";
  }
}
