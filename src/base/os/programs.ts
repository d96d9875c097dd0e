import { resolve } from "./paths.ts";

/** The statuses with which a shell says that it could not start a program. */
export const EXIT_NOT_EXECUTABLE = 126;
export const EXIT_NOT_FOUND = 127;
/** The signals that end a viewer, with the status that a shell gives each. */
export const SIGNAL_EXITS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;

export type Lookup = { path: string } | { problem: "missing" | "not executable" };

/** Finds a program as a shell would. */
export function findProgram(name: string, cwd: string, searchPath: string = Deno.env.get("PATH") ?? ""): Lookup {
  const candidates = name.includes("/") ? [name] : searchPath.split(":").map((folder) => `${folder || "."}/${name}`);
  let found = false;
  for (const candidate of candidates) {
    const path = resolve(candidate, cwd);
    try {
      const { isFile, mode } = Deno.statSync(path);
      if (isFile && ((mode ?? 0) & 0o111) !== 0) return { path };
      found ||= isFile || name.includes("/");
    } catch {
      // Not in this folder.
    }
  }
  return { problem: found ? "not executable" : "missing" };
}

/** A word that any POSIX shell reads back as exactly this text. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
