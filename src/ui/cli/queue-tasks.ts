// The tasks that `queue add` is given: files, one text, or a list in JSON.
import * as v from "valibot";
import { MAX_TASKS_AT_ONCE, type NewTask } from "../../actions/queue/add.ts";
import { tryParse } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { basename } from "../../base/os/paths.ts";
import { isRunName, RUN_NAME_RULE } from "../../store/record/layout.ts";
import { readTask, taskFrom } from "./task.ts";

const taskList = v.array(v.object({ name: v.optional(v.string()), task: v.optional(v.string()) }));

interface TaskFlags {
  task?: string;
  "task-file"?: string;
  "task-list"?: string;
  name?: string;
}

/** Throws unless every one is good. With a command of the user's own there need be no text. */
export async function tasksFrom(flags: TaskFlags, files: string[], hasCommand: boolean): Promise<NewTask[]> {
  const single = flags.task ?? flags["task-file"];
  const ways = [files.length > 0, single !== undefined, flags["task-list"] !== undefined].filter(Boolean).length;
  if (ways > 1) {
    throw new UserError("give the tasks one way: as files, with --task or --task-file, or with --task-list.");
  }
  if (ways === 0 && !hasCommand) throw new UserError("say what to add: task files, or --task TEXT.");
  refuseTooMany(files.length);
  const tasks = files.length > 0
    ? await readFiles(files)
    : flags["task-list"] !== undefined
    ? await readList(flags["task-list"])
    : [{ task: await taskFrom(flags) }];
  if (flags.name !== undefined && tasks.length > 1) {
    throw new UserError("--name fits one task. Several are named after their files.");
  }
  if (flags.name !== undefined) tasks[0]!.name = flags.name;
  const names = new Set<string>();
  for (const { name, task } of tasks) {
    if (task === undefined ? !hasCommand : task.trim() === "") {
      throw new UserError(`the task${name ? ` ${quoted(name)}` : ""} is empty.`);
    }
    if (name === undefined) continue;
    if (!isRunName(name)) throw new UserError(`a name is ${RUN_NAME_RULE}, so not ${quoted(name)}.`);
    if (names.has(name)) throw new UserError(`two tasks are called ${quoted(name)}.`);
    names.add(name);
  }
  return tasks;
}

function refuseTooMany(count: number): void {
  if (count > MAX_TASKS_AT_ONCE) {
    throw new UserError(`that is ${count} tasks; add at most ${MAX_TASKS_AT_ONCE} at once.`);
  }
}

async function readFiles(files: string[]): Promise<NewTask[]> {
  const tasks: NewTask[] = [];
  const seen = new Map<string, string>();
  const names = new Set<string>();
  for (const file of files) {
    const task = await readTask(file);
    if (task.trim() === "") throw new UserError(`the task file ${quoted(file)} is empty.`);
    const path = await Deno.realPath(file).catch(() => file);
    if (seen.has(path)) {
      throw new UserError(`the task file ${quoted(file)} is given twice, first as ${quoted(seen.get(path)!)}.`);
    }
    seen.set(path, file);
    const stem = nameFor(file);
    let name = stem;
    for (let count = 2; names.has(name) || !isRunName(name); count++) name = `${stem}-${count}`;
    names.add(name);
    tasks.push({ name, task });
  }
  return tasks;
}

/** `Fix the café.md` is `Fix-the-cafe`. */
function nameFor(file: string): string {
  const plain = basename(file).replace(/(?<=.)\.[A-Za-z]\w*$/, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return plain.replace(/[^\w.-]+/g, "-").replace(/^[_.-]+/, "").slice(0, 58).replace(/-+$/, "") || "task";
}

async function readList(file: string): Promise<NewTask[]> {
  const list = v.safeParse(taskList, tryParse(await readTask(file)));
  if (!list.success || list.output.length === 0) {
    throw new UserError(`${quoted(file)} must be a JSON list such as [{"name": "docs", "task": "fix the docs"}].`);
  }
  refuseTooMany(list.output.length);
  return list.output;
}
