import { decodeStrictly } from "../../base/json/encoding.ts";
import { concat } from "../../base/json/lines.ts";
import { describeError, quoted, UserError } from "../../base/os/errors.ts";

const MAX_TASK_BYTES = 8 * 1024 * 1024;

export const TASK_OPTIONS = {
  task: { value: "TEXT", help: "The task" },
  "task-file": { value: "FILE", help: "Read the task from a file, or from stdin with -" },
} as const;

/** The task from `--task-file`, else `--task`, else the plain arguments. */
export async function taskFrom(
  flags: { task?: string; "task-file"?: string },
  words: readonly string[] = [],
): Promise<string | undefined> {
  const file = flags["task-file"];
  if (words.length > 0 && (file !== undefined || flags.task !== undefined)) {
    throw new UserError(`the task is given twice, once as ${quoted(words.join(" "))}. A command goes after --.`);
  }
  if (file !== undefined) return await readTask(file);
  return flags.task ?? (words.length > 0 ? words.join(" ") : undefined);
}

export async function readTask(file: string): Promise<string> {
  const parts: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const part of (file === "-" ? Deno.stdin : await Deno.open(file)).readable) {
      parts.push(part);
      if ((size += part.length) > MAX_TASK_BYTES) throw new Error(`it is larger than ${MAX_TASK_BYTES / 2 ** 20} MiB`);
    }
  } catch (error) {
    throw new UserError(`cannot read the task file ${quoted(file)}: ${describeError(error)}.`);
  }
  const text = decodeStrictly(concat(parts));
  if (text === null) throw new UserError(`the task file ${quoted(file)} is not UTF-8 text. Save it as UTF-8.`);
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}
