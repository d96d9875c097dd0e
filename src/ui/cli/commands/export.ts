import { exportRun } from "../../../actions/export/export-run.ts";
import { outputPath, writeOutput } from "../../../actions/export/output-file.ts";
import { MAX_TRANSCRIPT, type Transcript } from "../../../actions/export/transcript.ts";
import { UserError } from "../../../base/os/errors.ts";
import { print, printExact, printProblem } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { formatBytes } from "../../../base/text/units.ts";
import { transcriptHtml } from "../../cards/transcript/html.ts";
import { transcriptMarkdown } from "../../cards/transcript/markdown.ts";
import { describeRedaction } from "../../cards/transcript/wording.ts";
import { type Command, defineCommand } from "../command.ts";
import { BOARD_OPTION, openRun } from "../run-operand.ts";
import { choiceFlag } from "../values.ts";

const FORMATS = ["markdown", "html", "json"] as const;
const WRITERS: Record<typeof FORMATS[number], (transcript: Transcript) => Iterable<string>> = {
  markdown: transcriptMarkdown,
  html: transcriptHtml,
  json: (transcript) => [`${inertJson(transcript)}\n`],
};
const WRITE_SIZE = 64 * 1024;

export const command: Command = defineCommand({
  usage: "RUN",
  operands: [1, 1],
  options: {
    format: {
      value: "FORMAT",
      help: "markdown, html or json. Default: by the name of the output file, else markdown",
      choices: FORMATS,
    },
    output: { value: "FILE", short: "o", help: "Write to this file, which only you can read, and not to stdout" },
    "no-redact": { help: "Leave secrets in" },
    ...BOARD_OPTION,
  },
  details: "The transcript has the task, every message, and the input and output of tools, up to " +
    `${formatBytes(MAX_TRANSCRIPT)} in all. Tokens, keys, passwords and the values of the run's secret variables are ` +
    "taken out. No redaction is complete: read it before you share it.",
  examples: [
    "agent-stream export review -o review.html",
    "agent-stream export mini:review > review.md",
    "agent-stream export last --format json | jq '.entries[] | select(.status == \"failed\")'",
  ],
  async run({ flags, operands }) {
    const { output = "-" } = flags;
    const format = choiceFlag("format", flags.format, FORMATS) ?? formatByName(output);
    if (output === "") throw new UserError("--output needs the name of a file.");
    const path = output === "-" ? null : outputPath(output);
    const transcript = await readTranscript(operands[0]!, flags.board, !flags["no-redact"]);
    const pieces = inBatches(WRITERS[format](transcript));
    if (path !== null) await writeOutput(path, pieces);
    else for (const piece of pieces) await (format === "markdown" ? print : printExact)(piece);
    await printProblem(`${path === null ? "" : `wrote ${output}. `}${describeRedaction(transcript.redaction)}`);
    return 0;
  },
});

function formatByName(file: string): typeof FORMATS[number] {
  return /\.html?$/i.test(file) ? "html" : /\.json$/i.test(file) ? "json" : "markdown";
}

async function readTranscript(wanted: string, board: string | undefined, redact: boolean): Promise<Transcript> {
  await using run = await openRun(wanted, board);
  return await exportRun(run, { redact });
}

function* inBatches(pieces: Iterable<string>): Generator<string> {
  let batch = "";
  for (const piece of pieces) {
    if ((batch += piece).length < WRITE_SIZE) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}
