import { cut } from "../activity/clean.ts";
import type { Launch } from "../agents/agent.ts";
import type { Permission } from "../agents/dialogue.ts";
import { agentNamed, agentOfFormat, AGENTS, formatOf, FORMATS, TEXT_FORMAT } from "../agents/table.ts";
import { chooseTheme } from "../config/choose-look.ts";
import { DEMO } from "../demo/demo.ts";
import { DEFAULT_STALL_MS } from "../health/heartbeat.ts";
import { agentOfFormatName, projectName } from "../record/header-file.ts";
import { isRunId, pathOf, runsFolder } from "../record/layout.ts";
import type { Header } from "../state/header.ts";
import { timestamp } from "../state/run-state.ts";
import { didYouMean, notOneOf, quoted, UserError } from "../system/errors.ts";
import { inspect, isFolder } from "../system/files.ts";
import { gitBranch } from "../system/git.ts";
import { basename, resolve } from "../system/paths.ts";
import { acpDialogue, acpGraceMs, type AcpOptions, defaultAcpPermission } from "./acp-settings.ts";

/** What to run and how to record it. Each field is the `run` option of the same name. */
export interface RunOptions extends AcpOptions {
  agent?: string;
  format?: string;
  task?: string;
  /** Replaces the agent's default command, and runs exactly as given. */
  command?: readonly string[];
  /** Added to the agent's default command. */
  agentArgs?: readonly string[];
  cwd?: string;
  project?: string;
  model?: string;
  id?: string;
  dir?: string;
  label?: string;
  parent?: string;
  permission?: Permission;
  /** How long a worker may stay after its verdict. */
  lingerMs?: number;
  stallAfterMs?: number;
}

export interface RunPlan {
  header: Header & { format: string; cwd: string; permission?: Permission };
  launch: Launch;
  /** What to do when the program is missing. */
  installHint: string;
  lingerMs: number;
  stallAfterMs: number;
}

export const POLICIES = ["allow", "deny"] as const;
const DEFAULT_LINGER_MS = 10_000;

/** Checks the options and settles everything about a run that can be known before it starts. Touches nothing. */
export function planRun(given: RunOptions, now: number): RunPlan {
  const options = given.agent === DEMO.agent && !given.command?.length ? { ...given, ...DEMO.options() } : given;
  const format = chooseFormat(options);
  const cwd = workingFolder(options.cwd);
  const { id, dir } = chooseFolder(options, cwd, now);
  const task = options.task?.trim() ? options.task : null;
  const permission = options.permission ?? (options.agent === "acp" ? defaultAcpPermission(POLICIES) : undefined);
  const launch = chooseLaunch({ ...options, permission, cwd }, format, task, dir);
  const parent = options.parent ?? Deno.env.get("AGENT_STREAM_PARENT") ?? "";
  const { theme, loudness } = chooseTheme(cwd, Deno.env.toObject());
  const agent = agentNamed(options.agent ?? null);
  const install = options.command?.length ? undefined : (agent ?? agentOfFormat(format))?.install;
  return {
    header: {
      id,
      agent: agent?.name ?? (options.agent || agentOfFormatName(format)),
      label: options.label || (task && cut(task.trimStart().split("\n", 1)[0]!.trimEnd(), 1000)),
      project: options.project || projectName(cwd),
      task,
      format,
      parent: parent.startsWith("/") && resolve(parent) !== dir ? resolve(parent) : null,
      cwd,
      dir,
      model_requested: options.model || null,
      model_source: options.model ? "agent-stream --model" : null,
      branch: gitBranch(cwd),
      created: timestamp(now),
      theme: { name: theme.value, loudness: loudness.value },
      command: launch.command,
      permission,
    },
    launch,
    installHint: install ? `Install it (${install}), or give its command after --.` : "Check its name and your PATH.",
    stallAfterMs: options.stallAfterMs ?? DEFAULT_STALL_MS,
    lingerMs: options.lingerMs ?? (options.agent === "acp" ? acpGraceMs() : DEFAULT_LINGER_MS),
  };
}

export function workingFolder(given: string | undefined): string {
  const cwd = resolve(given ?? ".");
  if (!isFolder(cwd)) throw new UserError(`--cwd ${quoted(cwd)} is not a folder. Create it, or name another.`);
  return cwd;
}

function chooseFormat({ agent: name, format }: RunOptions): string {
  if (format !== undefined) {
    if (!FORMATS.includes(format)) throw notOneOf("format", format, FORMATS);
    return format;
  }
  const names = [...AGENTS.map((agent) => agent.name), TEXT_FORMAT, DEMO.agent];
  if (!name) throw new UserError(`say what to run with --agent (${names.join(", ")}), or with --format and a command.`);
  if (name === TEXT_FORMAT) return TEXT_FORMAT;
  const agent = agentNamed(name);
  if (agent) return formatOf(agent);
  throw new UserError(
    `unknown agent ${quoted(name)}.${didYouMean(name, names)} Use one of ${names.join(", ")}; ` +
      "any other needs --format and a command after --.",
  );
}

function chooseFolder(options: RunOptions, cwd: string, now: number): { id: string; dir: string } {
  if (options.id !== undefined && !isRunId(options.id)) {
    throw new UserError(
      `--id takes letters, digits and . _ - and cannot start with a dot, so not ${quoted(options.id)}.`,
    );
  }
  const id = options.id ?? newRunId(now);
  if (!options.dir) return { id, dir: `${runsFolder()}/${id}` };
  const dir = resolve(options.dir, cwd);
  return { id: options.id ?? (inspect(pathOf(dir, "header")) ? basename(dir) : id), dir };
}

export function newRunId(now: number): string {
  return `${timestamp(now).replace(/[-:Z]/g, "").replace("T", "-")}-${crypto.randomUUID().slice(0, 8)}`;
}

function chooseLaunch(
  options: RunOptions & { cwd: string },
  format: string,
  task: string | null,
  recordDir: string,
): Launch {
  const extraArgs = options.agentArgs ?? [];
  const { permission, cwd } = options;
  if (options.agent === "acp" && permission) {
    if (!options.command?.length || task === null || format !== "acp-json") {
      throw new UserError(
        '--agent acp needs a task and a command, as in: run --agent acp "fix the tests" -- gemini --acp',
      );
    }
    const dialogue = acpDialogue(options, { task, cwd, model: options.model || null, resume: null, permission });
    return { command: [...options.command, ...extraArgs], dialogue };
  }
  if (permission) throw new UserError("--permission needs an agent that asks: use --agent acp.");
  if (options.command?.length) return { command: [...options.command, ...extraArgs] };
  const agent = options.agent ? agentNamed(options.agent) : agentOfFormat(format);
  const called = options.agent ? `--agent ${options.agent}` : `--format ${format}`;
  if (!agent?.launch) throw new UserError(`${called} has no default command. Give one after --.`);
  if (task === null) throw new UserError(`${called} needs a task, as in: agent-stream run ${called} "fix the tests"`);
  return agent.launch({ task, model: options.model || null, resume: null, extraArgs, recordDir });
}
