import { chooseTheme } from "../../store/config/theme-choice.ts";
import { chooseLook } from "../theme/choose-look.ts";
import type { DrawContext } from "../cards/layout.ts";
import { describeError } from "../../base/os/errors.ts";
import { currentFolder } from "../../base/os/paths.ts";
import { problemLine, terminalSize } from "../../base/os/stdio.ts";
import { detectCapabilities, type Env, paneWidth } from "../../base/text/capabilities.ts";
import { baseLook } from "../theme/look.ts";

export interface ChosenContext {
  context: DrawContext;
  /** What to tell the user, once, when a theme or config was broken. */
  warning: string | null;
}

/** Makes a context in the base look for this environment and terminal. */
export function baseContext(env: Env, isTerminal: boolean, columns: number | null): DrawContext {
  return {
    look: baseLook(detectCapabilities(env, isTerminal)),
    width: paneWidth(env, columns),
    home: env.HOME ?? null,
  };
}

/** Makes a context in the theme of the project that holds `projectDir`. Never throws, so that no look ends a run. */
export function chooseContext(
  env: Env,
  isTerminal: boolean,
  columns: number | null,
  projectDir: string | null,
): ChosenContext {
  const base = baseContext(env, isTerminal, columns);
  try {
    const { look, warning } = chooseLook(chooseTheme(projectDir, env), base.look.capabilities, "pane");
    return { context: { ...base, look }, warning };
  } catch (error) {
    return { context: base, warning: `the theme could not be loaded: ${describeError(error)}. Using the base look.` };
  }
}

/** Chooses the context for this process's own stdout. */
export function chooseStdoutContext(projectDir: string | null): ChosenContext {
  return chooseContext(Deno.env.toObject(), Deno.stdout.isTerminal(), terminalSize()?.columns ?? null, projectDir);
}

let hasWarned = false;

/** Chooses the context of a command that prints and exits. Any warning is written at once, ahead of the exit. */
export function stdoutContext(projectDir: string | null = currentFolder()): DrawContext {
  const { context, warning } = chooseStdoutContext(projectDir);
  if (warning === null || hasWarned) return context;
  hasWarned = true;
  try {
    Deno.stderr.writeSync(new TextEncoder().encode(problemLine(warning)));
  } catch {
    // There is nowhere left to say so.
  }
  return context;
}
