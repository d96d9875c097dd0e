// Everything that differs between Linux and macOS. No code outside this folder asks which one it is on.

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** When it started, in the system's own terms. With the pid it names one process, even after the pid is reused. */
  started: string;
  suspended: boolean;
  /** CPU time of the process, and on Linux also of the children it has waited for. */
  cpuMs: number;
}

/** The living processes of this machine. Zombies are left out: they can do nothing more. */
export interface ProcessTable {
  all(): ProcessInfo[];
  get(pid: number): ProcessInfo | null;
  /** A process's children, where that is much cheaper than `all`; else null. */
  children(pid: number): number[] | null;
  /** The value that a variable had when the process started, where the system tells. */
  variable(pid: number, name: string): string | null;
  /** Bytes read and written so far, where the system tells. */
  ioBytes(pid: number): number;
}

/** The pipes that a process has open, by descriptor. Both ends of a pipe have one name. */
export type Pipes = Map<string, string>;

/** What the system will not tell, as in a sandbox, is empty. */
export interface System {
  processes: ProcessTable;
  /** Whether a question about a process only reads a file. Otherwise it starts a program. */
  looksAreCheap: boolean;
  /** Whether a process's CPU time takes in the children that it has waited for. */
  countsChildren: boolean;
  commandLine(pid: number): string[];
  /** The paths that a process has open for writing. */
  filesBeingWritten(pid: number): string[];
  pipes(pids: readonly number[]): Map<number, Pipes>;
  /** The real paths of the folders that this user's processes are in. */
  workingFolders(): string[];
  /** Names this start of the machine. */
  bootId(): string;
  /** Names this set of process ids, where there can be several. */
  pidNamespace(): string;
  /** Names the machine for good, where its host name does not. */
  machineId(): string;
  /** What the machine is called whichever network it is on, where its host name can change. */
  lastingName(): string;
  serviceManager: "systemd" | "launchd";
  /** Relative to the home folder. */
  cacheFolder: string;
  /** Whether programs keep logins in a store that an ssh session cannot open. */
  hidesLoginsFromSsh: boolean;
  desktopNoticeCommand(title: string, body: string): string[];
  /** A command that keeps the machine from idle sleep until it, or the given process, ends. */
  stayAwakeCommand(pid: number): string[] | null;
}
