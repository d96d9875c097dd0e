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
  /** The one thing to tell the user, when something was broken. */
  warning: string | null;
}

/** Never throws for anything in a file or a variable: whatever is broken gives the base look and a warning. */
export function chooseLook(choice: ThemeChoice, capabilities: Capabilities, surface: Surface): ChosenLook {
  const base = (problem: string | null = choice.project.problem ?? null): ChosenLook => ({
    look: baseLook(capabilities),
    warning: problem && `${problem} Using the base look.`,
  });
  const loudness = LOUDNESSES.find((level) => level === choice.loudness.value);
  if (!loudness) return base(`the loudness ${quoted(choice.loudness.value)} is not one of ${LOUDNESSES.join(", ")}.`);
  if (choice.project.problem && choice.theme.source === "default") return base();
  if (loudness === "quiet" || meansBaseLook(choice.theme.value)) return base();
  try {
    const { theme } = findTheme(choice.theme.value, choice.project.folder, choice.env);
    if (capabilities.depth === "none" || !capabilities.unicode) return base();
    const eggs = loudness === "loud" && (choice.eggs ?? theme.eggsDefault);
    const look = themedLook(theme, capabilities, { surface, motion: loudness === "loud", eggs });
    return { look, warning: choice.project.problem ?? null };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const named = choice.theme.source === "project config" && !(error instanceof FileProblem);
    return base(named ? `${choice.project.folder}/config.json: "theme": ${error.message}` : error.message);
  }
}
