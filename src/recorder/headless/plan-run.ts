import type { Launch } from "../../agents/agent.ts";
import type { Permission } from "../../model/state/requests.ts";
import { AGENT_NAMES, findAgent, findAgentByFormat, formatName, FORMATS } from "../../agents/registry.ts";
import { chooseTheme } from "../../store/config/theme-choice.ts";
import { agentInFormatName, projectName } from "../../store/record/header-file.ts";
import { isRunId, isRunName, recordPath, RUN_NAME_RULE, runsFolder } from "../../store/record/layout.ts";
import { newRunId } from "../../store/record/run-id.ts";
import { type Header, labelForTask } from "../../model/state/header.ts";
import { TEXT_FORMAT, timestamp } from "../../model/state/run-state.ts";
import { didYouMean, notOneOf, quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, isFolder } from "../../base/os/files.ts";
import { gitBranch } from "../../base/os/git.ts";
import { basename, resolve } from "../../base/os/paths.ts";
import { chooseLaunch, costCapArguments } from "./choose-launch.ts";
import { type Cap, capsOf } from "./caps.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { planWorktree } from "../../store/worktree.ts";
import { withDemo } from "../../agents/demo/demo.ts";
import type { RecorderLock } from "../../store/record/recorder-lock.ts";
import { buildName } from "../../base/os/self.ts";

export interface RunPlan {
  header: Header & { format: string; cwd: string; permission?: Permission; spec: RunSpec };
  launch: Launch;
  /** The launch that says something more in a session of the same run, or with no session begins a new one. */
  relaunch(prompt: string, session: string | null, spentDollars?: number): Launch;
  caps: Cap[];
  /** What to do when the program is missing. */
  installHint: string;
  lingerMs: number;
  /** The lock on the record of a queued task, which this run takes over. */
  claim?: RecorderLock;
}

const DEFAULT_LINGER_MS = 10_000;

/** Checks the options and settles everything about a run that can be known before it starts. Touches nothing. */
export function planRun(given: RunSpec, now: number): RunPlan {
  const options = withDemo(given);
  const format = chooseFormat(options);
  const from = workingFolder(options.cwd);
  const { id, dir } = chooseFolder(options, from, now);
  const name = checkedName(options.name);
  if (options.base !== undefined && !options.worktree && !options.continues) {
    throw new UserError(
      `--base ${quoted(options.base)} says where a worktree starts. Add --worktree, or leave it out.`,
    );
  }
  const { cwd, worktree } = options.worktree
    ? planWorktree(from, id, name, options.base)
    : { cwd: from, worktree: options.continues?.worktree };
  const task = options.task?.trim() ? options.task : null;
  const permission = choosePermission(options);
  const launch = chooseLaunch(options, { format, task, cwd, recordDir: dir, permission });
  const parent = options.parent ?? Deno.env.get("AGENT_STREAM_PARENT") ?? "";
  const { theme, loudness } = chooseTheme(worktree?.repository ?? cwd, Deno.env.toObject());
  const agent = findAgent(options.agent ?? null);
  const install = options.command?.length ? undefined : (agent ?? findAgentByFormat(format))?.install;
  return {
    header: {
      id,
      agent: agent?.name ?? (options.agent || agentInFormatName(format)),
      label: options.label || (task && labelForTask(task)),
      project: options.project || projectName(from),
      task,
      format,
      parent: parent.startsWith("/") && resolve(parent) !== dir ? resolve(parent) : null,
      cwd,
      dir,
      model_requested: options.model || null,
      model_source: options.model ? "agent-stream --model" : null,
      branch: options.worktree ? worktree!.branch : gitBranch(cwd),
      created: timestamp(now),
      theme: { name: theme.value, loudness: loudness.value },
      command: launch.command,
      command_given: Boolean(given.command?.length) || undefined,
      name,
      permission,
      agent_args: options.agentArgs?.length ? [...options.agentArgs] : undefined,
      worktree,
      seat: options.seat || undefined,
      continues: options.continues?.dir,
      resume: options.seat ? options.continues?.session : undefined,
      why_fresh: options.whyFresh,
      written_by: buildName(),
      spec: { ...given, task: undefined, cwd: from },
    },
    launch,
    relaunch: (prompt, session, spent = 0) =>
      chooseLaunch({
        ...options,
        maxCost: options.maxCost && options.maxCost - spent,
        continues: session === null ? undefined : { dir, session, usage: {} },
      }, {
        format,
        task: prompt,
        cwd,
        recordDir: dir,
        permission,
      }),
    caps: capsOf(options, format, costCapArguments(options, agent ?? findAgentByFormat(format)).length > 0),
    installHint: install ? `Install it (${install}), or give its command after --.` : "Check its name and your PATH.",
    lingerMs: options.lingerMs ?? agent?.lingerMs?.() ?? DEFAULT_LINGER_MS,
  };
}

/** Throws what `planRun` would about the agent, its command and its task, without looking at the disk. */
export function checkLaunch(given: RunSpec): void {
  const options = withDemo(given);
  const settled = { format: chooseFormat(options), task: options.task ?? null, cwd: "/", recordDir: "/" };
  chooseLaunch(options, { ...settled, permission: choosePermission(options) });
}

function choosePermission({ permission, agent }: RunSpec): Permission | undefined {
  return permission ?? findAgent(agent ?? null)?.defaultPermission?.();
}

function checkedName(name: string | undefined): string | undefined {
  if (name === undefined || isRunName(name)) return name;
  throw new UserError(`--name takes ${RUN_NAME_RULE}, so not ${quoted(name)}.`);
}

export function workingFolder(given: string | undefined): string {
  const cwd = resolve(given ?? ".");
  if (!isFolder(cwd)) throw new UserError(`--cwd ${quoted(cwd)} is not a folder. Create it, or name another.`);
  return cwd;
}

function chooseFormat({ agent: name, format }: RunSpec): string {
  if (format !== undefined) {
    if (!FORMATS.includes(format)) throw notOneOf("format", format, FORMATS);
    return format;
  }
  const names = AGENT_NAMES.join(", ");
  if (!name) throw new UserError(`say what to run with --agent (${names}), or with --format and a command.`);
  if (name.toLowerCase() === TEXT_FORMAT) return TEXT_FORMAT;
  const agent = findAgent(name);
  if (agent) return formatName(agent);
  throw new UserError(
    `unknown agent ${quoted(name)}.${didYouMean(name, AGENT_NAMES)} Use one of ${names}; ` +
      "any other needs --format and a command after --.",
  );
}

function chooseFolder(options: RunSpec, cwd: string, now: number): { id: string; dir: string } {
  if (options.id !== undefined && !isRunId(options.id)) {
    throw new UserError(
      `--id takes letters, digits and . _ - and cannot start with a dot, so not ${quoted(options.id)}.`,
    );
  }
  const id = options.id ?? newRunId(now);
  if (!options.dir) return { id, dir: `${runsFolder()}/${id}` };
  const dir = resolve(options.dir, cwd);
  return { id: options.id ?? (fileInfo(recordPath(dir, "header")) ? basename(dir) : id), dir };
}
