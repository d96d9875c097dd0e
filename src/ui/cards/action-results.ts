// The words for what an action did.
import { runArguments } from "../../monitor/requests.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { type AnswerResult, PAST_TENSE } from "../../actions/control/answer.ts";
import { detailLines } from "../../model/state/requests.ts";
import type { StopResult } from "../../actions/control/stop.ts";
import { plural } from "../../base/text/units.ts";
import type { Step } from "../../actions/fleet/relay.ts";
import type { Spared } from "../../actions/upkeep/prune.ts";
import type { InstalledService, RemovedService } from "../../actions/fleet/service.ts";
import { TICK_S } from "../../actions/fleet/service-files.ts";

export function describeAnswer(result: AnswerResult): string {
  if (result.kind === "relayed") return result.text;
  const { request, how, unheard } = result;
  const remark = unheard ? " (the message is recorded, but the agent has no way to receive it)" : "";
  return `${PAST_TENSE[how]} ${request.id}: ${truncateLine(detailLines(request).join(" "), 200)}${remark}`;
}

export function describeStop(result: StopResult): string {
  if (result.kind === "relayed") return result.text;
  if (result.kind === "stopped") return "stopped";
  if (result.kind === "record-gone") return "stopped; its record is gone, since it was deleted while the run was open";
  if (result.kind === "already-ended") return `had already ended${result.health ? ` (${result.health})` : ""}`;
  const ending = result.kind === "crashed" ? "had crashed" : "did not end in good order, so its record shows a crash";
  if (result.leftovers === 0) return `${ending}; nothing was left running`;
  return `${ending}; stopped ${plural(result.leftovers, "process", "processes")} that it left running`;
}

export function describeStep(step: Step): string {
  if (step.kind === "started") return `started ${step.id}${step.interactive ? " in tmux" : ""}`;
  if (step.kind === "left-alone") return `left alone: ${step.status}`;
  if (step.kind === "backing-off") return step.reason;
  if (step.kind === "not-idle") return `not idle yet: ${step.reason}`;
  if (step.kind === "failed") return step.message;
  return {
    "would-start": "would be started",
    "would-restart": `would be stopped and started ${
      "plan" in step && step.plan.session !== null ? "again" : "afresh"
    }`,
    stopped: "stopped",
    "not-running": "was not running",
  }[step.kind];
}

export function describeSpared(spared: Spared, id: string): string {
  if (spared.kind === "failed") return spared.message;
  if (spared.kind === "foreign-folder") return `it holds a folder that is no part of a record (${spared.name})`;
  if (spared.kind === "in-use") return `a run or another process is working in ${spared.folder}`;
  if (spared.kind === "use-unknown") return `${spared.record} cannot be read, and its run may be using the worktree`;
  const { path, branch } = "worktree" in spared ? spared.worktree : {};
  return {
    "worker-running": `it crashed and its worker is still running; \`agent-stream stop ${
      runArguments(id)
    }\` cleans that up`,
    "last-of-seat": "it is the last run of a roster seat, which would start again without it",
    awaited: "a task in the queue is to start after it",
    "not-ours": `its worktree ${path} is not one that agent-stream made here`,
    unreadable: `git cannot tell what its worktree ${path} holds`,
    uncommitted: `its worktree ${path} has changes that are not committed`,
    unmerged: `its branch ${branch} has commits that are not merged`,
  }[spared.kind];
}

export function describeInstall({ platform, paths, log }: InstalledService): string {
  return [
    `Installed ${listPaths(paths)}.`,
    `\`fleet up\` runs now, at login and every ${TICK_S} seconds, with the PATH you have now.`,
    ...platform === "systemd"
      ? [
        "To keep the fleet running after you log out, and start it at boot, turn on lingering: loginctl enable-linger",
        "No API keys were copied. If an agent needs one, put NAME=value lines in a private file, and name it with",
        `EnvironmentFile= under [Service] in: systemctl --user edit ${log}`,
        `Its log: journalctl --user -u ${log}`,
      ]
      : [
        "launchd has no lingering: the timer runs only while you are logged in.",
        "No API keys were copied. Use each agent's own login, or after each restart: launchctl setenv NAME value",
        `Its log: ${truncateLine(log, 300)}`,
      ],
  ].join("\n");
}

export function describeUninstall({ paths, failure }: RemovedService): string {
  if (paths.length === 0) return "The timer is not installed.";
  const removed = `Removed ${listPaths(paths)}. The runs carry on.`;
  return failure ? `${removed}\nIf the timer was running, it may go on until the next restart: ${failure}.` : removed;
}

function listPaths(paths: string[]): string {
  return paths.map((path) => truncateLine(path, 300)).join(" and ");
}
