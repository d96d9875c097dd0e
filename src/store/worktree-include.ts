import { quoted, UserError } from "../base/os/errors.ts";
import { fileInfo } from "../base/os/files.ts";
import { gitSync } from "../base/os/git.ts";

const INCLUDE_FILE = ".worktreeinclude";

/**
 * Copies the ignored files that a repository's `.worktreeinclude` names into another checkout of it, and returns their
 * paths. It replaces nothing and writes through no link. After an error, the checkout must not be used.
 */
export function copyIncludedFiles(repository: string, folder: string): string[] {
  const list = `${repository}/${INCLUDE_FILE}`;
  if (!fileInfo(list)) return [];
  try {
    // Git would read such files without complaint, and match nothing.
    const text = Deno.readTextFileSync(list);
    if (text.includes("\0")) throw new Error("it is not UTF-8 text. Save it as UTF-8.");
    if (text.includes("\r") && !text.includes("\n")) throw new Error("its lines end in CR. Save it with LF or CRLF.");
    const ignored = new Set(untracked(repository, "--ignored", "--exclude-standard", "--directory"));
    const copied = untracked(repository, "--ignored", `--exclude-from=${list}`)
      .filter((path) => isWithin(path, ignored))
      .filter((path) => makeParents(repository, folder, path) && copy(`${repository}/${path}`, `${folder}/${path}`));
    const visible = new Set(untracked(folder, "--exclude-standard"));
    const exposed = copied.find((path) => visible.has(path));
    if (exposed === undefined) return copied;
    throw new Error(
      `the worktree's commit does not ignore ${quoted(exposed)}, so it could be committed there. ` +
        "Commit its .gitignore rule, or add it to .git/info/exclude.",
    );
  } catch (error) {
    throw new UserError(`cannot copy what ${quoted(list)} names: ${(error as Error).message}`);
  }
}

function untracked(checkout: string, ...options: string[]): string[] {
  const listed = gitSync(checkout, "ls-files", "-z", "--others", ...options);
  if (!listed.ok) throw new Error(listed.text);
  return listed.text.split("\0").filter(Boolean);
}

/** The folders above a path, outermost first. */
function parents(path: string): string[] {
  return [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index));
}

function isWithin(path: string, listed: ReadonlySet<string>): boolean {
  return listed.has(path) || parents(path).some((parent) => listed.has(`${parent}/`));
}

/** False when a file or a link is in the way, since a link could lead out of the checkout. */
function makeParents(repository: string, folder: string, path: string): boolean {
  return parents(path).every((parent) => {
    const there = linkInfo(`${folder}/${parent}`);
    if (!there) makeFolder(`${repository}/${parent}`, `${folder}/${parent}`);
    return there?.isDirectory ?? true;
  });
}

function makeFolder(from: string, to: string): void {
  Deno.mkdirSync(to, { mode: Deno.statSync(from).mode! | 0o700 });
}

function copy(source: string, target: string): boolean {
  const from = source.replace(/\/$/, "");
  const to = target.replace(/\/$/, "");
  const info = linkInfo(from);
  if (!info || linkInfo(to)) return false;
  if (info.isSymlink) Deno.symlinkSync(Deno.readLinkSync(from), to);
  else if (info.isFile) Deno.copyFileSync(from, to);
  else if (info.isDirectory) {
    // Git lists a repository inside another as one entry.
    makeFolder(from, to);
    for (const { name } of Deno.readDirSync(from)) copy(`${from}/${name}`, `${to}/${name}`);
  } else return false;
  return true;
}

function linkInfo(path: string): Deno.FileInfo | null {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return null;
    throw error;
  }
}
