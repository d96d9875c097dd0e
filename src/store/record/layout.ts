import { expandHome } from "../config/folders.ts";
import { fileInfo, isClosedFolder } from "../../base/os/files.ts";
import { UserError } from "../../base/os/errors.ts";
import { shellWord } from "../../base/os/programs.ts";
import { basename, dirname, resolve } from "../../base/os/paths.ts";

/** The files of a record. `docs/record.md` says what each holds. */
export const FILES = {
  header: "header.json",
  /** The recorder's own header, when a caller has put one in the folder first. */
  launch: "launch.json",
  brief: "brief.md",
  task: "task.txt",
  events: "events.jsonl",
  stderr: "stderr.txt",
  sent: "sent.jsonl",
  log: "log.txt",
  display: "display.txt",
  state: "state.json",
  heartbeat: "heartbeat.json",
  recorderLock: "recorder.lock",
  requests: "requests.json",
  control: "control",
  timing: "timing.txt",
  /** What the short-lived writers of an interactive agent's record hand on to each other, and their two locks. */
  interactive: "interactive.json",
  writerLock: "writer.lock",
  sidecarLock: "minder.lock",
  /** The folder of the files that make an interactive agent report, and the pipe of what it writes to its terminal. */
  agentFiles: "agent",
  terminalPipe: "terminal.pipe",
  setup: "setup.txt",
  verify: "verify.txt",
  /** What became of the work, and the output of the last check of it as merged. */
  disposition: "disposition.json",
  mergeCheck: "merge-check.txt",
  answer: "answer.txt",
  lastMessage: "last-message.txt",
  usage: "usage.json",
  fingerprints: "fingerprints.json",
  reserve: "reserve.tmp",
} as const;

/** The most that is read of a header, a state file or an answer. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;

export function recordPath(dir: string, file: keyof typeof FILES): string {
  return `${dir}/${FILES[file]}`;
}

export function isRecord(dir: string): boolean {
  return (["state", "display", "events"] as const).some((file) => fileInfo(recordPath(dir, file)) !== null);
}

/** Whether a folder that may not be opened could be a record. A disk's own folders are not. */
export function isClosedRecord(dir: string): boolean {
  return !/^(\.|lost\+found$)/.test(basename(dir)) && isClosedFolder(dir);
}

export function closedFolderProblem(root: string): string {
  let seen = root;
  while (!fileInfo(seen) && seen !== dirname(seen)) seen = dirname(seen);
  return `The runs folder cannot be opened: permission denied. \`ls -ld ${shellWord(seen)}\` shows the owner.`;
}

export function isRunId(text: string): boolean {
  return /^[\w-][\w.-]{0,199}$/.test(text);
}

export const RUN_NAME_RULE = 'up to 64 letters, digits and . _ -, starting with a letter or digit, and not "last"';

export function isRunName(text: string): boolean {
  return /^[A-Za-z\d][\w.-]{0,63}$/.test(text) && text !== "last";
}

export function homeFolder(): string {
  const chosen = Deno.env.get("AGENT_STREAM_HOME");
  const home = Deno.env.get("HOME");
  if (!home && (!chosen || /^~(\/|$)/.test(chosen))) {
    throw new UserError("HOME is not set. Set it, or set AGENT_STREAM_HOME to a folder for records.");
  }
  return resolve(expandHome(chosen || "~/.agent-stream", { HOME: home }));
}

export function runsFolder(): string {
  return `${homeFolder()}/runs`;
}

/** The key of the fingerprints of short secrets, in a home folder on this machine or another. */
export function fingerprintKeyPath(home: string): string {
  return `${home}/fingerprint.key`;
}

/** The folder of the pointers from interactive agents' processes to their records. */
export function pointersFolder(): string {
  return `${homeFolder()}/interactive`;
}

/** Where the queue's server beats, in a runs folder: near enough to be read with the runs, too deep to pass for one. */
export const QUEUE_SERVER_FOLDER = ".queue/server";

export function isInRunsFolder(dir: string): boolean {
  try {
    return dirname(dir) === runsFolder();
  } catch {
    return false;
  }
}
