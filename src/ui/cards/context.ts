import type { Look } from "../theme/look.ts";

/** What every part of the pane needs in order to draw. */
export interface PaneContext {
  look: Look;
  width: number;
  /** The directory that is shown as `~`. */
  home: string | null;
}
