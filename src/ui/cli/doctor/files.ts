import { BOARD_EXAMPLE } from "../../../store/config/board-file.ts";
import { chooseTheme } from "../../../store/config/theme-choice.ts";
import { defaultRosterPath } from "../../../store/config/roster-file.ts";
import { findTheme, meansBaseLook } from "../../theme/find-theme.ts";
import { asksForNotices, salvageUserConfig, userConfigPath } from "../../../store/config/user-config.ts";
import { seatsHere } from "../../../actions/fleet/roster.ts";
import { Board } from "../../../monitor/board.ts";
import { describeError, notOneOf, UserError } from "../../../base/os/errors.ts";
import { fileInfo } from "../../../base/os/files.ts";
import type { Env } from "../../../base/text/capabilities.ts";
import { plural } from "../../../base/text/units.ts";
import { LOUDNESSES } from "../../../store/config/project-config.ts";
import { failure, type Finding, note, ok } from "./finding.ts";
import { runsFolder } from "../../../store/record/layout.ts";
import { dirname } from "../../../base/os/paths.ts";

export interface CheckScope {
  cwd: string | null;
  env: Env;
  /** Undefined means the default one. */
  boardFile: string | undefined;
}

interface FileCheck {
  subject: string;
  /** Says what was found, or null when there is no such file. Throws a `UserError` for a broken one. */
  read(where: CheckScope): string | Finding | null;
  /** For a broken file. */
  fix: string;
  absent: string;
}

/** Every file that people write, read by the code that reads it in earnest. */
const FILE_CHECKS: readonly FileCheck[] = [
  {
    subject: "project",
    read({ cwd, env }): string | null {
      const { folder, problem } = chooseTheme(cwd, env).project;
      if (problem) throw new UserError(problem);
      return folder && fileInfo(`${folder}/config.json`) && `${folder}/config.json is valid`;
    },
    fix: "Correct the file, or delete it to get the defaults.",
    absent: "no .agent-stream/config.json here, so the defaults apply",
  },
  {
    subject: "theme",
    read({ cwd, env }): string | null {
      const { theme, loudness, project } = chooseTheme(cwd, env);
      if (!LOUDNESSES.some((level) => level === loudness.value)) throw notOneOf("loudness", loudness.value, LOUDNESSES);
      if (meansBaseLook(theme.value)) return null;
      findTheme(theme.value, project.folder, env);
      return `${theme.value} (${theme.source}) is valid`;
    },
    fix: "Correct it, or choose another. `agent-stream themes` lists them and says where the choice comes from.",
    absent: "none, so the base look applies",
  },
  {
    subject: "board",
    read({ boardFile }): string | null {
      const { exists, path } = new Board(boardFile);
      return exists ? `${path} is valid` : null;
    },
    fix: `Make it look like ${BOARD_EXAMPLE}`,
    absent: "no board file, so `agent-stream board` shows only this machine",
  },
  {
    subject: "config",
    read(): string | Finding | null {
      if (!fileInfo(userConfigPath())) return null;
      const { config, problem } = salvageUserConfig();
      // Release 0.1.0 ignored every key but these two, so the one at fault may be the user's own.
      if (problem && (config.notify || config.desktop)) return note("config", `${problem.message} Its pushes are off.`);
      if (problem) throw problem;
      return `${userConfigPath()} is valid${asksForNotices(config) ? "" : ", and asks for no notifications"}`;
    },
    fix: 'Make it look like {"ntfy": {"url": "https://ntfy.sh/YOUR-TOPIC"}} or {"notify": "COMMAND", "desktop": true}',
    absent: "no config.json, so nothing notifies you unless `run --notify` does",
  },
  {
    subject: "roster",
    read(): string | null {
      if (!fileInfo(defaultRosterPath())) return null;
      const seats = seatsHere({});
      const problems = seats.flatMap(({ problem }) => problem ?? []);
      if (problems.length > 0) throw new UserError(problems.join(" "));
      return `${defaultRosterPath()} is valid, with ${plural(seats.length, "seat")} for this machine`;
    },
    fix: "Correct the file. `agent-stream fleet status` shows every seat.",
    absent: "no roster, so `agent-stream fleet` has nothing to keep running",
  },
];

export function checkFiles(where: CheckScope): Finding[] {
  return FILE_CHECKS.map(({ subject, read, fix, absent }) => {
    try {
      const found = read(where);
      if (found === null) return note(subject, absent);
      return typeof found === "string" ? ok(subject, found) : found;
    } catch (error) {
      if (error instanceof UserError) return failure(subject, error.message, fix);
      throw error;
    }
  });
}

/** Whether a run could be recorded. It tries, because permissions do not show a full or read-only disk. */
export function checkHome(): Finding {
  let runs: string | undefined;
  try {
    let nearest = runs = runsFolder();
    while (nearest !== "/" && !fileInfo(nearest)) nearest = dirname(nearest);
    const probe = Deno.makeTempFileSync({ dir: nearest, prefix: ".agent-stream-doctor-" });
    try {
      Deno.writeTextFileSync(probe, "probe");
    } finally {
      Deno.removeSync(probe);
    }
    return ok("home", `${runs} ${nearest === runs ? "is writable" : "will be made by the first run"}`);
  } catch (error) {
    if (runs === undefined) return failure("home", "HOME is not set", "Set HOME or AGENT_STREAM_HOME.");
    const fix = "Make it a folder that you can write to, or set AGENT_STREAM_HOME to one.";
    return failure("home", `${runs} cannot be written: ${describeError(error)}`, fix);
  }
}
