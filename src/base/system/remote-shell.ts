// The parts of the ssh scripts that differ between systems. The far side picks its own branch. Every poll sends them.
import { IOREG_ARGS } from "./macos.ts";
import { PS_COLUMNS } from "./ps-table.ts";

/** Sets `$F` and `$G` so that `stat $F "$G" FILE` prints "mode mtime size inode.ctime name", with either family of stat. */
export const CHOOSE_STAT = `F=-c G='%A %Y %s %i.%Z %n';stat -c %Y / >/dev/null||F=-f G='%Sp %m %z %i.%c %N'`;

/** Prints a line for `parseMachineId`, on a Mac. */
export const SHOW_MACHINE_ID = `(PATH=$PATH:/usr/sbin;ioreg ${
  IOREG_ARGS.join(" ")
})|sed -n '/IOPlatformUUID/s/^/machine /p'`;

/** Two thirds of a line of /proc/PID/stat come after the last field that is needed. */
const UP_TO_START_TIME = String.raw`sed 's/\(.*)\( [^ ]*\)\{20\}\).*/\1/'`;

/** Where a machine's processes are read from. */
export type ProcessSource = "proc" | "ps";

/**
 * Prints the boot id, the host name, and these processes and the shell's own. It needs the `show` function. Without a
 * `source`, the far side chooses.
 */
export function showProcesses(pids: readonly number[], source?: ProcessSource): string {
  const ways = {
    proc: `show boot /proc/sys/kernel/random/boot_id;echo ns "$(readlink /proc/$$/ns/pid)"
show proc /proc/$$/stat ${pids.map((pid) => `/proc/${pid}/stat`).join(" ")}|${UP_TO_START_TIME}`,
    ps: `echo "boot 1 $(PATH=$PATH:/usr/sbin;sysctl -n kern.bootsessionuuid)"
ps -p ${["$$", ...pids].join()} ${PS_COLUMNS.join(" ")}|sed 's/^/ps /'`,
  };
  return `${
    source ? ways[source] : `if [ -d /proc/self ];then ${ways.proc}\nelse ${ways.ps};fi`
  };echo host $(uname -n)`;
}
