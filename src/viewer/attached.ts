import { DisplayReader } from "../activity/line-reader.ts";
import { pathOf } from "../record/layout.ts";
import { Tail } from "../record/tail.ts";
import type { Recorder, Viewer } from "../recorder/recorder.ts";
import type { RunState } from "../state/run-state.ts";
import { complain } from "../system/stdio.ts";
import { within } from "../system/time.ts";
import { LivePane } from "./live-pane.ts";

/** Once the run is over, how long a reader may take nothing before it is left behind. */
const READER_PATIENCE_MS = 5000;
const MAX_STDERR_LINE = 4096;

/** Runs a recorder in the foreground: signals reach it, and its pane is on stdout. */
export async function runAttached(create: () => Recorder): Promise<RunState> {
  let interrupted = false;
  // Listening comes first, so that no signal can fall between making the record and being able to end it.
  const onStop = (): void => {
    interrupted = true;
    recorder.cancel();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGQUIT"] as const) Deno.addSignalListener(signal, onStop);
  Deno.addSignalListener("SIGHUP", () => {});
  const recorder = create();
  const viewer = new AttachedPane(recorder);
  const state = await recorder.run(viewer);

  interrupted = false;
  while (!await within(100, viewer.shownAll)) {
    if (!interrupted && viewer.pane.stuckMs < READER_PATIENCE_MS) continue;
    await within(
      200,
      complain(`the output was not read to its end. \`agent-stream follow ${recorder.header.dir}\` shows it all.`),
    );
    break;
  }
  if (recorder.startFailure !== null) await within(200, complain(recorder.startFailure));
  return state;
}

/** Reads the record behind the recorder, at the reader's own pace: however far it falls behind, no memory is used. */
class AttachedPane implements Viewer {
  readonly pane: LivePane;
  readonly shownAll: Promise<boolean>;
  #wake: () => void = () => {};

  constructor(recorder: Recorder) {
    const { dir, cwd } = recorder.header;
    this.pane = new LivePane({ dir, projectDir: cwd, state: () => recorder.journal.state, hideEnd: true });
    this.shownAll = this.#show(recorder).then(() => true, () => this.pane.close().then(() => false, () => false));
  }

  wake(): void {
    this.#wake();
  }

  async #show({ header, journal }: Recorder): Promise<void> {
    using display = new Tail(pathOf(header.dir, "display"));
    using stderr = new Tail(pathOf(header.dir, "stderr"));
    const reader = new DisplayReader();
    const decoder = new TextDecoder();
    let unfinished = "";
    await this.pane.showHeader(header);
    while (true) {
      const noise = header.format === "text" ? null : stderr.read();
      if (noise) {
        const lines = (unfinished + decoder.decode(noise, { stream: true })).split("\n");
        unfinished = lines.pop()!.slice(0, MAX_STDERR_LINE);
        await this.pane.showAsides(lines.filter((line) => line.trim() !== ""));
      }
      const bytes = display.read() ?? journal.takeUnsaved();
      if (bytes) await this.pane.show(reader.push(bytes));
      if (bytes || noise) continue;
      if (journal.closed) break;
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    if (unfinished.trim() !== "") await this.pane.showAsides([unfinished]);
    await this.pane.close(journal.state);
  }
}
