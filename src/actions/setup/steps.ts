export type Subject = "machine" | "program" | "name" | "roster" | "notify" | "hooks" | "timer";

/** What became of one part of a machine's setup. In a dry run, `changed` means that it would be. */
export type SetupStep =
  | { subject: Subject; kind: "same"; what: string }
  | { subject: Subject; kind: "changed"; what: string; copy?: string; advice?: string }
  | { subject: Subject; kind: "note" | "failed"; what: string };

/** What is asked for beyond the executable and the config files. */
export interface Extras {
  hooks?: boolean;
  timer?: boolean;
  dryRun?: boolean;
}

/** The name under which a file that is about to be replaced is kept. No two are alike, so no copy replaces another. */
export function copyPath(path: string): string {
  return `${path}.before-${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${crypto.randomUUID().slice(0, 4)}`;
}
