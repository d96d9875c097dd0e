/** The little of Deno that the library's streams use, on Node: reading themes and config, and printing a warning. */
import { lstatSync, readdirSync, readFileSync, type Stats, statSync, writeSync } from "node:fs";
import process from "node:process";

/** A class that Node's errors with this code are instances of. */
function errorClass(code: string): object {
  return { [Symbol.hasInstance]: (error: { code?: string } | null) => error?.code === code };
}

function describeKind(entry: Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">): object {
  return { isFile: entry.isFile(), isDirectory: entry.isDirectory(), isSymlink: entry.isSymbolicLink() };
}

function describeFile(stats: Stats): object {
  return { ...describeKind(stats), size: stats.size, mtime: stats.mtime, mode: stats.mode, uid: stats.uid };
}

export const Deno = {
  build: { os: process.platform },
  pid: process.pid,
  cwd: () => process.cwd(),
  env: {
    get: (name: string) => process.env[name],
    has: (name: string) => name in process.env,
    delete: (name: string) => delete process.env[name],
    toObject: () => ({ ...process.env }),
  },
  errors: { NotFound: errorClass("ENOENT"), NotADirectory: errorClass("ENOTDIR"), WouldBlock: errorClass("EAGAIN") },
  statSync: (path: string) => describeFile(statSync(path)),
  lstatSync: (path: string) => describeFile(lstatSync(path)),
  readFileSync: (path: string) => readFileSync(path),
  readTextFileSync: (path: string) => readFileSync(path, "utf8"),
  readDirSync: (path: string) =>
    readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, ...describeKind(entry) })),
  stderr: { write: (bytes: Uint8Array) => Promise.resolve(writeSync(2, bytes)) },
};
