import { quoted, UserError } from "../../base/os/errors.ts";
import type { Capabilities } from "../../base/text/capabilities.ts";
import { baseLook, type Look } from "./look.ts";
import { LOUDNESSES } from "../../store/config/project-config.ts";
import { type Surface, themedLook } from "./themed-look.ts";
import { findTheme, meansBaseLook } from "./find-theme.ts";
import { FileProblem } from "../../base/user-files/read.ts";
import type { ThemeChoice } from "../../store/config/theme-choice.ts";

export interface ChosenLook {
  look: Look;
  /** What was wrong with a theme or a setting, if anything. */
  problem: string | null;
  /** The problem and what was done about it, to tell the user once. */
  warning: string | null;
}

/** Turns a choice of theme into a look. An invalid file or variable gives the base look and a problem, never an error. */
export function chooseLook(choice: ThemeChoice, capabilities: Capabilities, surface: Surface): ChosenLook {
  const configProblem = choice.project.problem ?? null;
  const base = (problem = configProblem): ChosenLook => ({
    look: baseLook(capabilities),
    problem,
    warning: problem && `${problem} Using the base look.`,
  });
  const loudness = LOUDNESSES.find((level) => level === choice.loudness.value);
  if (!loudness) return base(`the loudness ${quoted(choice.loudness.value)} is not one of ${LOUDNESSES.join(", ")}.`);
  if (configProblem && choice.theme.source === "default") return base();
  if (loudness === "quiet" || meansBaseLook(choice.theme.value)) return base();
  try {
    const { theme } = findTheme(choice.theme.value, choice.project.folder, choice.env);
    if (capabilities.depth === "none" || !capabilities.unicode) return base();
    const eggs = loudness === "loud" && (choice.eggs ?? theme.eggsDefault);
    const look = themedLook(theme, capabilities, { surface, motion: loudness === "loud", eggs });
    return { look, problem: configProblem, warning: configProblem };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const named = choice.theme.source === "project config" && !(error instanceof FileProblem);
    return base(named ? `${choice.project.folder}/config.json: "theme": ${error.message}` : error.message);
  }
}
