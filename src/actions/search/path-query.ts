// Which changed files a person means by a path.
import { UserError } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";
import { basename, resolve } from "../../base/os/paths.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { expandHome } from "../../store/config/folders.ts";

const MAX_LENGTH = 1000;
/** How a call's line starts a path that was too long for it. */
const SHORTENED = "...";

/** A changed file as a line names it: absolute, or from the run's folder, or from the top of its worktree. */
export interface NamedFile {
  path: string;
  isFromTop: boolean;
}

export class PathQuery {
  /** Part of the name of every file that is meant, or "" if there is none to be sure of. */
  readonly needle: string;
  /** Empty for a bare path such as `src/a.ts`, which is meant wherever it lies. */
  readonly #absolute: string[] = [];
  readonly #anywhere: RegExp | null = null;
  readonly #expressions = new Map<string, RegExp>();

  constructor(typed: string) {
    if (typed.trim() === "") throw new UserError("--touched needs a path, such as src/main.ts.");
    if (typed.length > MAX_LENGTH) throw new UserError("the path of --touched is longer than 1,000 characters.");
    const isAnchored = /^(\/|~(\/|$)|\.\.?(\/|$))/.test(typed);
    const path = resolve(expandHome(typed), isAnchored ? undefined : "/");
    if (isAnchored) this.#absolute = [...new Set([path, realPath(path)])];
    else this.#anywhere = new RegExp(`${globSource(path)}(?=/|$)`, "gu");
    // A run names its files from its own folder, which may be the very folder that is asked for, or lie in it.
    const isFile = fileInfo(path)?.isFile ?? /.\.\w+$/.test(basename(path));
    const pieces = isAnchored && !isFile ? [""] : basename(path).split(/[*"\\#]/);
    this.needle = pieces.sort((a, b) => b.length - a.length)[0]!;
  }

  /** The file as seen from the top of the run's project, if it is one that is meant. */
  match({ path, isFromTop }: NamedFile, state: RunState | null): string | null {
    const { name = null, dir = null } = state?.project ?? {};
    const top = state?.worktree?.path ?? (dir && name && topOf(dir, name)) ?? dir ?? "";
    if (path.startsWith(SHORTENED)) return this.#matchesEnd(path.slice(SHORTENED.length), name) ? path : null;
    const whole = resolve(path, isFromTop ? top : dir ?? "/");
    const inProject = whole.startsWith(`${top}/`) ? whole.slice(top.length) : null;
    const shown = inProject?.slice(1) ?? whole;
    if (this.#anywhere) {
      // Its start may lie above the project, but a folder up there is not something that the run touched.
      const above = inProject === null ? "" : (state?.worktree ? `/${name}` : top).normalize();
      const places = [...(above + (inProject ?? whole).normalize()).matchAll(this.#anywhere)];
      return places.some((found) => found.index + found[0].length > above.length) ? shown : null;
    }
    const isMeant = this.#absolute.some((typed) =>
      this.#holds(typed, whole) ||
      (inProject !== null && belowProject(typed, name).some((rest) => this.#holds(rest, inProject)))
    );
    return isMeant ? shown : null;
  }

  #matchesEnd(end: string, project: string | null): boolean {
    if (this.#anywhere) return end.normalize().search(this.#anywhere) >= 0;
    return this.#absolute.some((typed) =>
      typed.endsWith(end) || belowProject(typed, project).some((rest) => rest !== "" && end.endsWith(rest))
    );
  }

  /** Whether `file` is `typed`, or lies in it. */
  #holds(typed: string, file: string): boolean {
    if (!this.#expressions.has(typed)) {
      this.#expressions.set(typed, new RegExp(`^${globSource(typed.replace(/\/$/, ""))}(/|$)`, "u"));
    }
    return this.#expressions.get(typed)!.test(file.normalize());
  }
}

/** Only `*` and `**` are special, since names such as `[id].tsx` are common. */
function globSource(path: string): string {
  return path.normalize().split(/(\/\*\*+(?=\/)|\*+)/).map((part, at) =>
    at % 2 === 0 ? RegExp.escape(part) : part === "*" ? "[^/]*" : part.startsWith("/") ? "(?:/.*)?" : ".*"
  ).join("");
}

/** What follows each folder of a path that has the project's name. That is the same in a worktree, or on another machine. */
function belowProject(path: string, project: string | null): string[] {
  const parts = path.split("/");
  return parts.flatMap((part, at) => part === project ? ["", ...parts.slice(at + 1)].join("/") : []);
}

/** A run may have been started in a folder within its project. */
function topOf(dir: string, project: string): string {
  const at = `${dir}/`.indexOf(`/${project}/`);
  return at < 0 || dir.endsWith(`/${project}`) ? dir : dir.slice(0, at + project.length + 1);
}

function realPath(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path;
  }
}
