import { PathQuery } from "../../../actions/search/path-query.ts";
import { type Hit, search } from "../../../actions/search/search.ts";
import { textQuery } from "../../../actions/search/text-query.ts";
import { quoted, UserError } from "../../../base/os/errors.ts";
import { print, printExact, printProblem, terminalSize } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { plural } from "../../../base/text/units.ts";
import { timestamp } from "../../../model/state/run-state.ts";
import { runHandle, summarise } from "../../../monitor/entry.ts";
import { placesToSearch } from "../../../monitor/sift/places.ts";
import { compareFiles } from "../../../monitor/tree-cache.ts";
import { gapSentences, hitRows } from "../../cards/search-results.ts";
import { stdoutContext } from "../../pane/choose-context.ts";
import { type Command, defineCommand } from "../command.ts";
import { splitBoardFile, tableWidth, WHOLE_BOARD_OPTION } from "../overview.ts";
import { FILTER_OPTIONS, readFilter } from "../run-filter.ts";
import { boardFor } from "../run-operand.ts";
import { durationFlag } from "../values.ts";

const RUNS_SHOWN = 50;
const LINES_SHOWN = 5;
const LINES_IN_JSON = 100;
const EXIT_NO_MATCH = 1;
/** As with grep, so that a script never takes trouble for "no match". */
const EXIT_NOT_ALL_SEARCHED = 2;

export const command: Command = defineCommand({
  usage: "[TEXT] [--board [FILE]]",
  operands: [0, Infinity],
  options: {
    regex: { help: "TEXT is a JavaScript regular expression" },
    touched: { value: "PATH", help: "Only runs that changed this file, or one in this folder; * is a wildcard" },
    ...WHOLE_BOARD_OPTION,
    ...FILTER_OPTIONS,
    all: { help: `Do not stop after ${RUNS_SHOWN} runs, or ${LINES_SHOWN} lines of each` },
    json: { help: "Print {runs, not_searched}" },
  },
  details: "Looks in each run's task, narration, answer and changed files, ignoring case. Exits with 1 when nothing " +
    "matches, and with 2 when nothing matches but a machine or a record could not be searched.",
  examples: [
    'agent-stream search "rate limit" --since 7d',
    "agent-stream search --touched src/auth.ts --board",
    "agent-stream search --regex 'timed? ?out' --health failed",
  ],
  async run(invocation) {
    const { flags, operands } = invocation;
    const isOnlyText = operands.length === 1 && flags.touched === undefined;
    const { file, rest: [text, extra] } = isOnlyText ? { file: undefined, rest: operands } : splitBoardFile(invocation);
    if (extra !== undefined) {
      throw new UserError(
        `search takes one text, so ${quoted(extra)} is out of place. Put quotes around several words.`,
      );
    }
    if (text === undefined && (flags.touched === undefined || flags.regex)) {
      throw new UserError(flags.regex ? "--regex needs a TEXT." : "search needs a TEXT, or --touched PATH.");
    }
    const query = {
      text: text === undefined ? null : await textQuery(text, flags.regex ?? false),
      touched: flags.touched === undefined ? null : new PathQuery(flags.touched),
      isWanted: await readFilter(flags),
      linesPerRun: flags.all ? Infinity : flags.json ? LINES_IN_JSON : LINES_SHOWN,
      runsWanted: Object.keys(flags).every((flag) => flag === "board" || flag === "regex") ? RUNS_SHOWN : undefined,
      from: flags.since === undefined ? undefined : Date.now() - durationFlag("since", flags.since)!,
    };
    const board = flags.board ? await boardFor(file) : null;
    if (board && !board.exists) await printProblem(board.howToWrite);
    const { hits, uncollected, gaps } = await search(placesToSearch(board), query).finally(() => board?.close());
    const shown = flags.all || flags.json ? hits : hits.slice(0, RUNS_SHOWN);
    (await compareFiles(shown.map(({ entry }) => entry))).forEach((entry, at) => shown[at]!.entry = entry);
    if (flags.json) await printExact(`${inertJson({ runs: shown.map(hitJson), not_searched: gaps })}\n`);
    else if (hits.length > 0) await printHits(shown, hits.length - shown.length + uncollected);
    for (const sentence of gapSentences(gaps)) await printProblem(sentence);
    if (hits.length > 0) return 0;
    if (!flags.json) await printProblem(gaps.length > 0 ? "no match in what could be searched." : "no match.");
    return gaps.length > 0 ? EXIT_NOT_ALL_SEARCHED : EXIT_NO_MATCH;
  },
});

function hitJson({ entry, matches, left }: Hit): object {
  const { state, changed } = entry;
  return {
    ...summarise(entry),
    run: runHandle(entry),
    project: state?.project.name ?? null,
    agent: state?.agent ?? null,
    changed_at: changed === null ? null : timestamp(changed),
    matches,
    matches_left_out: left,
  };
}

async function printHits(hits: Hit[], left: number): Promise<void> {
  const context = { ...stdoutContext(), width: Math.min(tableWidth(), terminalSize()?.columns ?? Infinity) };
  const now = Date.now();
  const blocks = hits.map((hit) => hitRows(hit, now, context).join("\n"));
  if (left > 0) blocks.push(context.look.paint.dim(`and ${plural(left, "older run")}; --all shows them`));
  await print(`${blocks.join("\n\n")}\n`);
}
