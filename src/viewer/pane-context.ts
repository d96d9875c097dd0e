import type { PaneContext } from "../pane/presenter.ts";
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
