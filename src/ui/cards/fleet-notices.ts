// The words for what would keep a fleet from being looked after.
import type { MachineResult } from "../../actions/fleet/board-fleet.ts";
import type { Gap } from "../../actions/fleet/relay.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { RosterEntry } from "../../store/config/roster-file.ts";
import { quoted } from "../../base/os/errors.ts";

export interface Notice {
  subject: string;
  text: string;
  fix: string;
}

type Place = Pick<MachineResult, "machine" | "local">;

export const THIS_MACHINE: Place[] = [{ machine: "", local: true }];

/** For a seat that none of `results` took for its own. */
export function describeUnplaced(
  { name, machine }: RosterEntry,
  boardPath: string,
  results: readonly MachineResult[] = [],
): Notice {
  const silent = results.some(({ trouble }) => trouble) ? " that answered" : "";
  return {
    subject: "seats",
    text: `seat ${quoted(name)}: its "machine" ${quoted(machine ?? "")} is no machine of the board${silent}`,
    fix: `Correct it, or add the machine to ${truncateLine(boardPath, 300)}.`,
  };
}

/** One notice for each kind of gap, however many machines have it. `setup` copies no roster that `isNamed`. */
export function fleetNotices(results: readonly MachineResult[], isNamed = false): Notice[] {
  const gaps = results.flatMap(({ machine, local, reply }) =>
    reply?.gaps.map((gap) => ({ machine, local, gap })) ?? []
  );
  const alike = Map.groupBy(gaps, ({ gap, local }) => JSON.stringify([gap, local]));
  const versions = Map.groupBy(results.filter(({ reply }) => reply), ({ reply }) => truncateLine(reply!.version, 40));
  const mixed = [...versions].map(([version, places]) => `${version} on ${names(places)}`).join("; ");
  const fix = "`agent-stream setup` gives them all this machine's.";
  return [
    ...versions.size > 1 ? [{ subject: "versions", text: `the versions are mixed: ${mixed}`, fix }] : [],
    ...[...alike.values()].map((places) => describeGap(places[0]!.gap, places, isNamed)),
  ];
}

function names(places: readonly Place[], between = ", "): string {
  return places.map(({ machine }) => machine).join(between);
}

export function describeGap(gap: Gap, places: readonly Place[], isNamed = false): Notice {
  const { local } = places[0]!;
  const where = local ? "on this machine" : `on ${names(places)}`;
  const setup = (flag = ""): string => `\`agent-stream setup ${names(places, " ")}${flag}\``;
  const install = local ? "`agent-stream fleet service --install`" : setup(" --timer");
  const copies = isNamed ? `Make this your default roster, and ${setup()} copies it.` : `${setup()} copies this one.`;
  const named = "names" in gap ? gap.names.map((name) => truncateLine(name, 60)) : [];
  const notice = (subject: string, text: string, fix: string): Notice => ({ subject, text, fix });
  switch (gap.kind) {
    case "roster-differs":
      return notice(
        "roster",
        `the roster ${where} differs from this one, which decides here; a timer there follows its own`,
        copies,
      );
    case "no-roster":
      return notice("roster", `there is no roster ${where} for a timer to follow`, copies);
    case "no-timer":
      return notice("timer", `no timer is installed ${where}, so a seat that dies stays down`, `${install} adds one.`);
    case "timer-stopped":
      return notice(
        "timer",
        `the timer ${where} is not running, so a seat that dies stays down`,
        `${install} starts it.`,
      );
    case "tells-nobody":
      return notice(
        "notify",
        `a seat ${where} that needs you would tell nobody`,
        `Set "ntfy", "webhook" or "notify" in this machine's config.json${local ? "." : `; ${setup()} copies it.`}`,
      );
    case "no-hooks":
      return notice(
        "hooks",
        `the hooks of ${named.join(", ")} are missing ${where}, so an agent started there by hand is not seen`,
        local
          ? `Run ${named.map((agent) => `\`agent-stream hook install --agent ${agent}\``).join(" and ")}.`
          : `${setup(" --hooks")} installs them.`,
      );
    case "outdated":
      return notice(
        "versions",
        `these seats ${where} run another version than the one installed: ${named.join(", ")}`,
        `\`agent-stream fleet restart --outdated --when-idle${
          local ? "" : places.map(({ machine }) => ` ${machine}:`).join("")
        }\` moves the interactive ones over. A headless one keeps its version until its run ends.`,
      );
  }
}
