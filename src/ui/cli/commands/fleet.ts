import { unknownAgentWarning } from "../../../actions/fleet/seat-launch.ts";
import { plural } from "../../../base/text/units.ts";
import { canAsk, confirmOrStop } from "../confirm.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand, type Flags } from "../command.ts";
import { choiceFlag, durationFlag } from "../values.ts";
import { Fleet } from "../../../actions/fleet/fleet.ts";
import type { Order, Step } from "../../../actions/fleet/relay.ts";
import { hasOtherMachines, isOnBoard, seatsElsewhere, seatsHere, seatsNamed } from "../../../actions/fleet/roster.ts";
import { describePlan, seatTable } from "../../cards/seat-table.ts";
import { notOneOf, quoted, UserError } from "../../../base/os/errors.ts";
import { resolve } from "../../../base/os/paths.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { stdoutContext } from "../../pane/choose-context.ts";
import { describeInstall, describeStep, describeUninstall } from "../../cards/action-results.ts";
import { fileInfo } from "../../../base/os/files.ts";
import { defaultRosterPath, type RosterEntry } from "../../../store/config/roster-file.ts";
import { batchIds } from "../../../store/queue/queue-files.ts";
import { asArguments } from "../launch-options.ts";
import { shellWord } from "../../../base/os/programs.ts";
import { Rounds } from "../fleet-rounds.ts";
import { commandsWithFiles } from "../../../monitor/advice.ts";
import type { SeatReport } from "../../../actions/fleet/seat-report.ts";
import { defaultBoardPath } from "../../../store/config/board-file.ts";

const PLATFORMS = ["systemd", "launchd"] as const;

const OPTIONS = {
  roster: { value: "FILE", help: "The roster (default: ~/.config/agent-stream/roster.json)" },
  machine: { value: "NAME", help: "What the roster calls this computer (default: its host name)" },
  board: { help: "up, status, down, restart: on every machine of the board, by this roster" },
  "board-file": { value: "FILE", help: "The board file (default: ~/.config/agent-stream/board.json)" },
  "dry-run": { help: "up, restart: only say what would be started" },
  resume: { help: "up, restart: take up each seat's last conversation instead of starting afresh" },
  outdated: { help: "restart: only the live seats that another version of agent-stream started" },
  "when-idle": { help: "restart: wait for each interactive seat's turn to end, and leave headless ones alone" },
  timeout: { value: "DURATION", help: "restart --when-idle: give up after this long, and exit with 124" },
  tick: { help: "up: as the timer runs it, leaving alone the seats that a person has stopped" },
  json: { help: "status: print an array of {name, status, ok, health, reason, id, conversation, written_by}" },
  install: { help: "service: install and start the timer instead of printing it" },
  uninstall: { help: "service: remove the timer; the runs carry on" },
  platform: { value: "KIND", help: "service: systemd or launchd (default: this system's)", choices: PLATFORMS },
} as const;

type FleetFlags = Flags<typeof OPTIONS>;

const BOARD_FLAGS = ["board", "board-file"] as const;

/** Each action, and the flags that only it takes. */
const ACTIONS: Record<string, (keyof typeof OPTIONS)[]> = {
  up: ["dry-run", "resume", "tick", ...BOARD_FLAGS],
  status: ["json", ...BOARD_FLAGS],
  down: [...BOARD_FLAGS],
  restart: ["dry-run", "resume", "outdated", "when-idle", "timeout", ...BOARD_FLAGS],
  attach: [],
  service: ["install", "uninstall", "platform"],
};

export const command: Command = defineCommand({
  usage: "up|status|down|restart|attach|service [SEAT...]",
  operands: [1, Infinity],
  options: OPTIONS,
  details: [
    "up starts the seats that are missing, and never touches a live one.",
    "status exits with 1 only when a seat has really failed or is not running its agent.",
    "down stops seats, and keeps the timer from starting them until the next up.",
    "restart stops seats, makes sure that they are gone, and starts them afresh, or with --resume in their conversations. With no seat named, it asks first on a terminal.",
    "A SEAT may be MACHINE:SEAT, or MACHINE: for all of that machine's. This machine's roster decides there too.",
    "attach takes you to an interactive seat's tmux window.",
    "service prints a timer that runs up at login and every 120 seconds.",
  ].join("\n"),
  suggest: (operands) => operands.length === 0 ? Object.keys(ACTIONS) : seatsHere({}).map(({ name }) => name),
  examples: [
    "agent-stream fleet up --dry-run",
    "agent-stream fleet up --resume",
    "agent-stream fleet up --board",
    "agent-stream fleet restart build:docs",
    "agent-stream fleet restart --board --outdated --when-idle",
    "agent-stream fleet service --install",
  ],
  async run({ flags, operands: [action = "", ...names] }) {
    if (action === "relay") return await (await import("../fleet-board.ts")).serveRelay();
    if (!Object.hasOwn(ACTIONS, action)) throw notOneOf("fleet action", action, Object.keys(ACTIONS));
    // Ignoring `down --dry-run` would stop thirty agents.
    const stray = Object.keys(flags).find((flag) => !["roster", "machine", ...ACTIONS[action]!].includes(flag));
    if (stray) throw new UserError(`fleet ${action} has no --${stray}. See \`agent-stream help fleet\`.`);
    if (flags.timeout !== undefined && !flags["when-idle"]) throw new UserError("--timeout needs --when-idle.");
    if (action === "service") return await service(flags, names);
    if (action === "attach") return await attach(names);
    if (flags.board || flags["board-file"] !== undefined || names.some((name) => name.includes(":"))) {
      return await onBoard(action as Order["action"], flags, names);
    }

    if (flags.tick && !flags["dry-run"]) {
      await (await import("../../../recorder/queue-server.ts")).reviveQueueServer();
      // The timer may be there for the queue alone.
      if (flags.roster === undefined && !fileInfo(defaultRosterPath()) && batchIds().length > 0) return 0;
    }
    const here = seatsHere(flags);
    const elsewhere = flags.tick ? [] : seatsElsewhere(here, flags.roster);
    const command = (words: string): string =>
      `\`agent-stream fleet ${[action, words, ...asArguments(flags, "machine").map(shellWord)].join(" ")}\``;
    const far = elsewhere.find(({ name }) => names.includes(name) && !here.some((entry) => entry.name === name));
    if (far && isOnBoard(far.machine)) {
      const way = command(`${far.machine}:${far.name}`);
      throw new UserError(`this machine has no seat ${quoted(far.name)}. It is on ${far.machine}: ${way}.`);
    }
    const entries = seatsNamed(here, names);
    const { "dry-run": dryRun, resume, tick, outdated, "when-idle": whenIdle } = flags;
    const timeoutMs = durationFlag("timeout", flags.timeout);
    const mayResume = resume || entries.some(({ seat }) => seat?.resume);
    const rounds = new Rounds();
    const tellNews = async (step: Step): Promise<void> => {
      if (rounds.isNews(step.name, step)) await tell(step, mayResume, flags);
    };
    const fleet = new Fleet(entries, tellNews);
    if (entries.length === 0 && !flags.tick) {
      const names = [...new Set(elsewhere.map(({ machine }) => quoted(machine!)))].join(", ");
      const way = hasOtherMachines()
        ? ` For those of the other machines, run ${command("--board")}.`
        : ` Its seats are for ${names}; --machine NAME says that this is one of them.`;
      await printProblem(`the roster has no seat for this machine.${elsewhere.length > 0 ? way : ""}`);
    }
    const onOthers = elsewhere.filter(({ machine }) => isOnBoard(machine)).length;
    if (entries.length > 0 && names.length === 0 && onOthers > 0 && !flags.json) {
      await printProblem(
        `this leaves out ${plural(onOthers, "seat")} on other machines. For all, run ${command("--board")}.`,
      );
    }
    for (const { seat } of action === "down" || flags.tick ? [] : entries) {
      const warning = seat && unknownAgentWarning(seat);
      if (warning) await printProblem(warning);
    }
    if (action === "up") return Number(!await fleet.up({ dryRun, resume, tick }));
    if (action === "down") return Number(!await fleet.down());
    if (action === "restart") {
      const isAll = names.length === 0 && entries.length > 0 && !outdated && !whenIdle;
      if (isAll && !dryRun && canAsk()) await confirmRestart(fleet, resume);
      const options = { dryRun, resume, outdated, whenIdle };
      const ok = await fleet.restart(options);
      const round = (left: string[]): Promise<boolean> =>
        new Fleet(seatsNamed(entries, left), tellNews).restart(options);
      const exit = dryRun ? 0 : await rounds.finish(round, timeoutMs);
      return Number(!ok) || exit;
    }
    const reports = (await fleet.status()).map((report) => (
      { ...report, reason: commandsWithFiles(report.reason, flags) }
    ));
    await print(flags.json ? `${inertJson(reports)}\n` : seatTable(reports, stdoutContext()));
    if (!flags.json && names.length === 0) await tellNotices(reports, elsewhere, flags);
    return Number(reports.some(({ ok }) => !ok));
  },
});

/** Only the board's names are known without asking, so a seat tied to another machine's host name is told of too. */
async function tellNotices(
  reports: readonly SeatReport[],
  elsewhere: readonly RosterEntry[],
  { roster, machine }: FleetFlags,
): Promise<void> {
  const { findGaps } = await import("../../../actions/fleet/gaps.ts");
  const { describeGap, describeUnplaced, THIS_MACHINE } = await import("../../cards/fleet-notices.ts");
  // A machine that `setup` made ready has the whole roster, and a board of only itself.
  const unplaced = hasOtherMachines() ? elsewhere.filter(({ machine }) => !isOnBoard(machine)) : [];
  const notices = [
    ...unplaced.map((entry) => describeUnplaced(entry, defaultBoardPath())),
    ...(await findGaps(reports)).map((gap) => describeGap(gap, THIS_MACHINE)),
  ];
  for (const { text, fix } of notices) await printProblem(`${text}. ${commandsWithFiles(fix, { roster, machine })}`);
}

async function onBoard(action: Order["action"], flags: FleetFlags, operands: string[]): Promise<number> {
  const stray = (["tick", "machine"] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw new UserError(`--${stray} is for this machine alone, so it cannot go with --board or MACHINE:SEAT.`);
  const { roster, json, "board-file": boardFile, "dry-run": dryRun, resume } = flags;
  const everywhere = flags.board === true || boardFile !== undefined;
  const { runOnBoard } = await import("../fleet-board.ts");
  const options = { dryRun, resume, outdated: flags.outdated, whenIdle: flags["when-idle"] };
  const timeoutMs = durationFlag("timeout", flags.timeout);
  return await runOnBoard({ action, operands, everywhere, roster, boardFile, json, timeoutMs, options });
}

async function confirmRestart(fleet: Fleet, resume = false): Promise<void> {
  const reports = await fleet.status();
  const over = reports.filter(({ status }) => status === "finished" || status === "failed").map(({ name }) => name);
  const again = over.length > 0
    ? ` These have ended, and would ${resume ? "start" : "run their task"} again: ${over.join(", ")}.`
    : "";
  await confirmOrStop(`No seat is named, so this restarts ${plural(reports.length, "seat")}.${again} Go ahead?`);
}

/** A reader that has gone away must not leave half of the fleet unstarted. */
function tell(step: Step, mayResume: boolean, flags: FleetFlags): Promise<void> {
  const [name, text] = [quoted(step.name), commandsWithFiles(describeStep(step), flags)];
  // Where nothing is ever resumed, the lines keep their released form.
  const how = mayResume && "plan" in step ? `, ${describePlan(step.plan)}` : "";
  if (step.kind !== "failed") return print(`${step.name}: ${text}${how}\n`).catch(() => {});
  return printProblem(text.includes(name) ? text : `seat ${name}: ${text}`);
}

async function attach([name, extra]: string[]): Promise<number> {
  if (extra !== undefined) throw new UserError("fleet attach takes one seat at most.");
  if (name?.includes(":")) {
    await using run = await (await import("../run-operand.ts")).openRun(name);
    return await (await import("../../../actions/control/window.ts")).attachToRun(await run.look());
  }
  const { attachToSeat } = await import("../../../actions/fleet/attach.ts");
  return await attachToSeat(name);
}

async function service(flags: FleetFlags, [word, ...extra]: string[]): Promise<number> {
  if (extra.length > 0 || (word !== undefined && word !== "install" && word !== "uninstall")) {
    throw new UserError("fleet service takes no seats: the timer looks after all of them.");
  }
  const { installService, serviceFiles, uninstallService } = await import("../../../actions/fleet/service.ts");
  const platform = choiceFlag("platform", flags.platform, PLATFORMS);
  const machine = flags.machine ?? Deno.env.get("AGENT_STREAM_MACHINE") ?? null;
  const options = { roster: flags.roster === undefined ? null : resolve(flags.roster), machine, platform };
  if (flags.uninstall || word === "uninstall") await print(`${describeUninstall(await uninstallService(options))}\n`);
  else if (flags.install || word === "install") await print(`${describeInstall(await installService(options))}\n`);
  else {
    const files = serviceFiles(options);
    // A plist is printed bare, so that it can be redirected into its file.
    await print(
      files.map(({ path, text }) => files.length > 1 ? `# ${inertJson(path).slice(1, -1)}\n${text}` : text).join("\n"),
    );
  }
  return 0;
}
