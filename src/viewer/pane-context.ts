import type { PaneContext } from "../pane/presenter.ts";
import { terminalSize } from "../system/stdio.ts";
import { detectCapabilities, type Env, paneWidth } from "../terminal/capabilities.ts";
import { baseLook } from "../theme/look.ts";

/** How a pane should look, given its environment and terminal. */
export function paneContext(env: Env, isTerminal: boolean, columns: number | null): PaneContext {
  return {
    look: baseLook(detectCapabilities(env, isTerminal)),
    width: paneWidth(env, columns),
    home: env.HOME ?? null,
  };
}

/** The same for this process's own stdout. */
export function stdoutContext(): PaneContext {
  return paneContext(Deno.env.toObject(), Deno.stdout.isTerminal(), terminalSize()?.columns ?? null);
}
