import { DisplayReader } from "../../model/activity/line-reader.ts";
import { answerCommand } from "../../monitor/requests.ts";
import { postAnswer } from "../../store/record/inbox.ts";
import { isInRunsFolder, recordPath } from "../../store/record/layout.ts";
import { Tail } from "../../store/record/tail.ts";
import type { Recorder, Viewer } from "../../recorder/headless/recorder.ts";
import type { HealthListener } from "../../recorder/notify/health-changes.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { standaloneRecorder } from "../../recorder/headless/standalone.ts";
import { type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { printProblem } from "../../base/os/stdio.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { AnswerKeys } from "./answer-keys.ts";
import { LivePane } from "./live-pane.ts";

/** Once the run is over, how long a reader may take nothing before it is left behind. */
const READER_PATIENCE_MS = 5000;
const MAX_STDERR_LINE = 4096;

/** Runs a recorder in the foreground, with its pane on stdout. */
export async function runAttached(options: RunSpec): Promise<RunState> {
  let interrupted = false;
  const terminal: HealthListener = { changed: (...news) => viewer.pane.reportHealth(...news), settle: async () => {} };
  const listeners = Deno.stdout.isTerminal() ? [terminal] : [];
  const { recorder, warning } = standaloneRecorder(options, () => interrupted = true, listeners);
  if (warning) printProblem(warning);
  const viewer = new AttachedPane(recorder);
  // A silent worker is not judged until its first heartbeat.
  viewer.pane.reportHealth("working", "", null);
  const state = await recorder.run(viewer);

  await settlesWithin(READER_PATIENCE_MS, viewer.keys.stop());
  interrupted = false;
  while (!await settlesWithin(100, viewer.shownAll)) {
    if (!interrupted && viewer.pane.stuckMs < READER_PATIENCE_MS) continue;
    await settlesWithin(
      200,
      printProblem(`the output was not read to its end. \`agent-stream follow ${recorder.header.dir}\` shows it all.`),
    );
    break;
  }
  if (recorder.startFailure !== null) await settlesWithin(200, printProblem(recorder.startFailure.message));
  return state;
}

/** Reads the record behind the recorder, at the reader's own pace: however far it falls behind, no memory is used. */
class AttachedPane implements Viewer {
  readonly pane: LivePane;
  readonly keys: AnswerKeys;
  readonly shownAll: Promise<boolean>;
  #shownRequest: string | undefined;
  #wake: () => void = () => {};

  constructor(recorder: Recorder) {
    const { dir, cwd, worktree } = recorder.header;
    this.keys = new AnswerKeys((id, answer) => {
      postAnswer(dir, id, answer);
      recorder.checkInbox();
    });
    this.pane = new LivePane({
      dir,
      projectDir: worktree?.repository ?? cwd,
      state: () => recorder.record.state,
      hideEnd: true,
    });
    this.shownAll = this.#show(recorder).then(() => true, () => this.pane.close().then(() => false, () => false));
  }

  wake(): void {
    this.#wake();
  }

  /** Shows the first open request in full, and only then lets keys answer it. */
  async #showRequest({ header, openRequests: [request] }: Recorder): Promise<void> {
    this.#shownRequest = request?.id;
    await this.keys.stop();
    if (!request) return;
    await this.pane.showRequest(request, answerCommand(isInRunsFolder(header.dir) ? header.id : header.dir, request));
    if (!await this.keys.listen(request)) return;
    await this.pane.showAsides([
      request.kind === "input" ? "or type the answer here and press Enter" : "or press y to allow, n to deny",
    ]);
  }

  async #show(recorder: Recorder): Promise<void> {
    const { header, record } = recorder;
    using display = new Tail(recordPath(header.dir, "display"), record.displayOverflow);
    using stderr = new Tail(recordPath(header.dir, "stderr"), recorder.record.raw.stderrOverflow);
    const reader = new DisplayReader();
    const decoder = new TextDecoder();
    let unfinished = "";
    await this.pane.showHeader(header);
    while (true) {
      const noise = header.format === TEXT_FORMAT ? null : stderr.read();
      if (noise) {
        const lines = (unfinished + decoder.decode(noise, { stream: true })).split("\n");
        unfinished = lines.pop()!.slice(0, MAX_STDERR_LINE);
        await this.pane.showAsides(lines.filter((line) => line.trim() !== ""));
      }
      const bytes = display.read();
      if (bytes) await this.pane.show(reader.push(bytes));
      if (bytes || noise) continue;
      if (recorder.openRequests[0]?.id !== this.#shownRequest) {
        await this.#showRequest(recorder);
        continue;
      }
      if (record.closed) break;
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    if (unfinished.trim() !== "") await this.pane.showAsides([unfinished]);
    await this.pane.close(record.state);
  }
}
