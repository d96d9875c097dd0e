import * as v from "valibot";
import { decodeText } from "../../base/json/encoding.ts";
import { asObject, firstText, isObject, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import type { Header } from "../../model/state/header.ts";
import type { RunIdentity } from "../../model/state/run-state.ts";
import { gitBranch, gitTopLevel } from "../../base/os/git.ts";
import { basename } from "../../base/os/paths.ts";
import { MAX_FILE_BYTES, recordPath } from "./layout.ts";
import { readPart } from "../../base/os/files.ts";
import { runSpecSchema, worktreeSchema } from "../../model/run-spec.ts";

/** A record's header with its gaps filled: other programs may write any part of one, or none. */
export function readHeader(dir: string): Header {
  const written = readObject(recordPath(dir, "header"));
  const launched = readObject(recordPath(dir, "launch"));
  const text = (key: string): string | null => firstText(written[key], launched[key]);
  // What was really run outranks what a caller meant to run.
  const format = firstText(launched.format, written.format);
  const command = launched.command ?? written.command;
  const agentArgs = launched.agent_args ?? written.agent_args;
  const cwd = text("cwd");
  const theme = asObject(written.theme ?? launched.theme);
  const branchIsSettled = "branch" in written || "branch" in launched || cwd === null;
  return {
    id: text("id") ?? basename(dir),
    agent: text("agent") ?? agentInFormatName(format),
    label: text("label"),
    project: text("project") ?? (cwd === null ? null : projectName(cwd)),
    task: text("task") ?? text("label") ?? readText(recordPath(dir, "brief"))?.trimEnd() ??
      null,
    format,
    parent: text("parent"),
    cwd,
    dir,
    model_requested: text("model_requested"),
    model_source: text("model_source"),
    branch: branchIsSettled ? text("branch") : gitBranch(cwd),
    created: text("created"),
    theme: typeof theme.name === "string" ? { name: theme.name, loudness: firstText(theme.loudness) ?? "loud" } : null,
    command: Array.isArray(command) ? asWords(command) : null,
    command_given: (launched.command_given ?? written.command_given) === true || undefined,
    name: text("name") ?? undefined,
    permission: text("permission") ?? undefined,
    agent_args: Array.isArray(agentArgs) ? asWords(agentArgs) : undefined,
    worktree: valid(worktreeSchema, launched.worktree ?? written.worktree),
    seat: (launched.seat ?? written.seat) === true || undefined,
    continues: text("continues") ?? undefined,
    resume: text("resume") ?? undefined,
    why_fresh: text("why_fresh") ?? undefined,
    written_by: firstText(launched.written_by, written.written_by) ?? undefined,
    spec: valid(runSpecSchema, launched.spec ?? written.spec),
  };
}

/** Whether there is a header that `readHeader` has to pass over. */
export function headerIsBroken(dir: string): boolean {
  const text = readText(recordPath(dir, "header"));
  return text !== null && !isObject(tryParse(text));
}

export function identityFromHeader(header: Header): RunIdentity {
  const { dir } = header;
  return {
    id: header.id,
    name: header.name ?? null,
    agent: header.agent,
    format: header.format,
    model_requested: header.model_requested,
    task: header.task,
    parent: header.parent,
    project: { name: header.project, dir: header.cwd, branch: header.branch },
    theme: header.theme,
    continues: header.continues ?? null,
    resume: header.resume ? { session: header.resume, status: "pending" } : null,
    why_fresh: header.why_fresh ?? null,
    written_by: header.written_by ?? null,
    queue: header.spec?.queue ?? null,
    worktree: header.worktree ? { path: header.worktree.path, branch: header.worktree.branch, changes: null } : null,
    record: {
      dir,
      events: recordPath(dir, "events"),
      display: recordPath(dir, "display"),
      state: recordPath(dir, "state"),
      log: recordPath(dir, "log"),
    },
  };
}

export function projectName(cwd: string): string {
  return basename(gitTopLevel(cwd) ?? cwd) || "/";
}

export function agentInFormatName(format: string | null): string | null {
  return format?.endsWith("-json") ? format.slice(0, -"-json".length) : null;
}

function valid<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> | undefined {
  const parsed = v.safeParse(schema, value);
  return parsed.success ? parsed.output : undefined;
}

function asWords(list: readonly unknown[]): string[] {
  return list.map((word) => typeof word === "object" && word !== null ? "?" : String(word));
}

function readText(path: string): string | null {
  const part = readPart(path, 0, MAX_FILE_BYTES);
  return part && part.size <= MAX_FILE_BYTES ? decodeText(part.bytes) : null;
}

function readObject(path: string): JsonObject {
  return asObject(tryParse(readText(path) ?? ""));
}
