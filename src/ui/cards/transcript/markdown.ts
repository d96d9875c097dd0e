import type { EntryOf, Transcript } from "../../../actions/export/transcript.ts";
import { codeBlock, codeSpan, escapeWords, paragraph } from "../../../base/text/markdown.ts";
import { sanitiseLine } from "../../../base/text/sanitise.ts";
import { formatDuration } from "../../../base/text/units.ts";
import { type Block, type Inline, parseProse } from "./prose.ts";
import * as wording from "./wording.ts";

/** A transcript as Markdown, a block at a time. Every heading in it is ours. */
export function* transcriptMarkdown(transcript: Transcript): Generator<string> {
  for (const block of blocks(transcript)) if (block !== "") yield `${block}\n\n`;
  yield `Exported by agent-stream, ${wording.readableTime(transcript.exported_at)}.\n`;
}

function* blocks(transcript: Transcript): Generator<string> {
  const { run, task, gaps, logs, redaction } = transcript;
  yield `# ${line(wording.title(transcript))}`;
  yield `**${wording.statusWord(transcript)}**: ${line(run.reason)}`;
  yield wording.facts(transcript).map(([label, value]) => `- ${label}: ${line(value)}`).join("\n");
  yield quote([...gaps, wording.describeRedaction(redaction)].map(plain).join("\n\n"));
  if (task) yield* ["## Task", quote(prose(task, true))];
  yield "## Transcript";
  const entries = wording.shownEntries(transcript);
  if (entries.length === 0) yield "Nothing was recorded.";
  for (const entry of entries) yield* drawEntry(entry);
  const answer = wording.separateAnswer(transcript);
  if (answer) yield* ["## Answer", prose(answer)];
  for (const { name, text } of logs) yield* [`## Log: ${line(name)}`, codeBlock(text)];
}

function drawEntry(entry: wording.ShownEntry): string[] {
  switch (entry.kind) {
    case "message":
      return [prose(entry.text)];
    case "reasoning":
      return [quote(`*Reasoning*\n\n${prose(entry.text, true)}`)];
    case "prompt":
      return [
        `### Prompt${entry.at_s === null ? "" : `, after ${formatDuration(entry.at_s)}`}`,
        quote(prose(entry.text, true)),
      ];
    case "output":
      return [codeBlock(entry.text)];
    case "tool":
      return drawCall(entry);
    case "request": {
      const answer = entry.answer ? ` (${wording.ANSWERS[entry.answer]})` : "";
      return [`**Asked for ${line(entry.reason)}**${answer}: ${line(entry.text)}`];
    }
    case "plan": {
      const items = entry.items.map(({ status, text }) =>
        `- [${status === "done" ? "x" : " "}] ${line(text)}${
          status === "active" || status === "dropped" ? ` (${status})` : ""
        }`
      );
      return [`**${entry.heading}**`, items.join("\n")];
    }
    case "result":
      return [`*Turn ended:* ${line(entry.text)}`];
    case "note":
      return [`*Note:* ${line(entry.text)}`];
    case "warning":
      return [`**Warning:** ${line(entry.text)}`];
    case "error":
      return [`**Error:** ${line(entry.text)}`];
  }
}

function drawCall(call: EntryOf<"tool">): string[] {
  const [input, error] = [wording.separateInput(call), wording.separateError(call)];
  const status = call.status === "done" ? "" : `(${call.status}${error ? `: ${line(error)}` : ""})`;
  return [
    [`**${line(call.name)}**`, codeSpan(call.summary), status].filter(Boolean).join(" "),
    ...input ? ["Input:", codeBlock(input)] : [],
    ...call.output?.trim() ? [input ? "Output:" : "", codeBlock(call.output)] : [],
  ];
}

function line(text: string): string {
  return plain(sanitiseLine(text));
}

function plain(text: string): string {
  return paragraph(escapeWords(text));
}

function quote(markdown: string): string {
  return indent(markdown, "> ", "> ");
}

function indent(markdown: string, first: string, rest: string): string {
  return markdown.split("\n").map((text, at) => `${at === 0 ? first : rest}${text}`.replace(/^(>?) +$/, "$1")).join(
    "\n",
  );
}

function prose(text: string, isNested = false): string {
  return drawBlocks(parseProse(text), isNested);
}

function drawBlocks(blocks: readonly Block[], isNested: boolean): string {
  return blocks.map((block) => {
    switch (block.shape) {
      case "paragraph":
        return paragraph(drawInline(block.parts));
      case "heading":
        return block.parts.length > 0 ? paragraph(`**${drawInline(block.parts)}**`) : "";
      // Parsers disagree on where a fence inside a list ends, and what follows it there would be live.
      case "code":
        return isNested ? block.text.split("\n").map(codeSpan).filter(Boolean).join("  \n") : codeBlock(block.text);
      case "table":
        return drawBlocks([{ shape: "code", text: block.source }], isNested);
      case "quote":
        return quote(drawBlocks(block.blocks, true));
      case "list":
        return block.items.map((item, at) => {
          const marker = block.start === null ? "- " : `${block.start + at}. `;
          return indent(drawBlocks(item, true), marker, " ".repeat(marker.length));
        }).join("\n");
    }
  }).filter(Boolean).join("\n\n");
}

function drawInline(parts: readonly Inline[]): string {
  const pieces = parts.map((part) => {
    if (!("parts" in part)) return part.style === "code" ? codeSpan(part.text) : escapeWords(part.text);
    const mark = part.style === "strong" ? "**" : "*";
    return mark + drawInline(part.parts) + mark;
  }).filter(Boolean);
  // Two code spans that touch would read as one with other ends.
  return pieces.map((piece, at) => pieces[at - 1]?.endsWith("`") && piece.startsWith("`") ? ` ${piece}` : piece).join(
    "",
  );
}
