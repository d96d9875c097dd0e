// A transcript as one page that needs nothing else. It has no script, and its policy lets it load nothing.

import type { EntryOf, Transcript } from "../../../actions/export/transcript.ts";
import { formatDuration, plural } from "../../../base/text/units.ts";
import { isAlarm } from "../../../model/health/health.ts";
import { type Block, type Inline, parseProse } from "./prose.ts";
import STYLE from "./transcript.css" with { type: "text" };
import * as wording from "./wording.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
/** A call with more lines than this starts closed, unless it failed. */
const SHORT_CALL = 12;
const LONG_FAILURE = 60;
const MARKS = { done: "✓", failed: "✗", interrupted: "■", unfinished: "…", active: "▸", pending: "○", dropped: "–" };

export function* transcriptHtml(transcript: Transcript): Generator<string> {
  const { run, task, gaps, logs, redaction } = transcript;
  const word = wording.statusWord(transcript);
  const tone = ["failed", "crashed"].includes(word) ? "bad" : ["done", "checked"].includes(word) ? "good" : "";
  const facts = wording.facts(transcript).map(([label, value]) =>
    `<div><dt>${label}</dt><dd>${text(value)}</dd></div>`
  );
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${escape(wording.title(transcript))}</title>
<style>
${STYLE}</style>
</head>
<body>
<header>
<h1>${text(wording.title(transcript))}</h1>
<p class="status"><b class="${tone || (isAlarm(run.health) || word !== run.health ? "wary" : "")}">${word}</b> ${
    text(run.reason)
  }</p>
<dl>${facts.join("")}</dl>
<ul class="about">${
    [...gaps, wording.describeRedaction(redaction)].map((each) => `<li>${text(each)}</li>`).join("")
  }</ul>
</header>
<main>
`;
  if (task) yield `<h2>Task</h2>\n<div class="prompt">${text(task.trim())}</div>\n`;
  const entries = wording.shownEntries(transcript);
  yield `<h2>Transcript</h2>\n${
    entries.length === 0 ? '<p class="aside">Nothing was recorded.</p>\n' : ""
  }<ol class="entries">\n`;
  let before: number | null = null;
  for (const entry of entries) {
    const time = entry.at_s === null || entry.at_s === before
      ? ""
      : `<span class="at">${formatDuration(entry.at_s)}</span>`;
    before = entry.at_s;
    yield `<li>${time}${drawEntry(entry)}</li>\n`;
  }
  yield "</ol>\n";
  const answer = wording.separateAnswer(transcript);
  if (answer) yield `<h2>Answer</h2>\n${prose(answer)}\n`;
  if (logs.length > 0) yield "<h2>Logs</h2>\n";
  for (const { name, text } of logs) {
    yield card(`<b>${escape(name)}</b>`, well(text), countLines(text), countLines(text) <= SHORT_CALL);
  }
  yield `</main>\n<footer>Exported by agent-stream, ${
    wording.readableTime(transcript.exported_at)
  }</footer>\n</body>\n</html>\n`;
}

function drawEntry(entry: wording.ShownEntry): string {
  switch (entry.kind) {
    case "message":
      return prose(entry.text);
    case "reasoning":
      return `<div class="reasoning"><span class="label">Reasoning</span>${prose(entry.text)}</div>`;
    case "prompt":
      return `<div class="prompt"><span class="label">Prompt</span>${text(entry.text.trim())}</div>`;
    case "output":
      return `<div class="card">${well(entry.text)}</div>`;
    case "tool":
      return drawCall(entry);
    case "request": {
      const label = `Asked for ${escape(entry.reason)}${entry.answer ? `: ${wording.ANSWERS[entry.answer]}` : ""}`;
      return `<div class="request"><span class="label">${label}</span>${text(entry.text)}</div>`;
    }
    case "plan": {
      const items = entry.items.map((item) =>
        `<li class="${escape(item.status)}">${mark(item.status)}<span>${text(item.text)}</span></li>`
      );
      return `<div class="plan"><span class="label">${entry.heading}</span><ul>${items.join("")}</ul></div>`;
    }
    case "result":
      return `<p class="turn">Turn ended: ${text(entry.text)}</p>`;
    case "note":
      return `<p class="aside">${text(entry.text)}</p>`;
    case "warning":
      return `<p class="aside wary"><b>Warning</b> ${text(entry.text)}</p>`;
    case "error":
      return `<p class="aside bad"><b>Error</b> ${text(entry.text)}</p>`;
  }
}

function drawCall(call: EntryOf<"tool">): string {
  const [input, error, output] = [
    wording.separateInput(call),
    wording.separateError(call),
    call.output?.trim() && call.output,
  ];
  const status = call.status === "done" ? "" : ` <span class="label">${call.status}</span>`;
  const head = `<span class="${call.status}">${mark(call.status)}<b>${text(call.name)}</b>${status}</span> <code>${
    text(call.summary)
  }</code>`;
  const body = (input ? well(input, "input") : "") + (output ? well(output) : "") + (error ? well(error, "bad") : "");
  const lines = countLines(input) + countLines(output) + countLines(error);
  return card(head, body, lines, lines <= (call.status === "failed" ? LONG_FAILURE : SHORT_CALL));
}

function card(head: string, body: string, lines: number, isOpen: boolean): string {
  if (body === "") return `<div class="card"><p class="head"><span>${head}</span></p></div>`;
  const summary = `<summary class="head"><span>${head}</span><small>${plural(lines, "line")}</small></summary>`;
  return `<details class="card"${isOpen ? " open" : ""}>${summary}${body}</details>\n`;
}

function countLines(content: string | null | undefined): number {
  return content ? content.trim().split("\n").length : 0;
}

function mark(status: keyof typeof MARKS): string {
  return `<i role="img" aria-label="${escape(status)}">${MARKS[status] ?? ""}</i>`;
}

function well(content: string, kind = ""): string {
  return `<pre${kind && ` class="${kind}"`}>${text(content.replace(/^\n+/, "").trimEnd())}</pre>`;
}

function prose(markdown: string): string {
  return `<div class="prose">${drawBlocks(parseProse(markdown))}</div>`;
}

function drawBlocks(blocks: readonly Block[]): string {
  return blocks.map((block) => {
    switch (block.shape) {
      case "paragraph":
        return `<p>${drawInline(block.parts)}</p>`;
      case "heading":
        return `<h3>${drawInline(block.parts)}</h3>`;
      case "code":
        return well(block.text);
      case "quote":
        return `<blockquote>${drawBlocks(block.blocks)}</blockquote>`;
      case "list": {
        const items = block.items.map((item) => `<li>${drawBlocks(item)}</li>`).join("");
        return block.start === null ? `<ul>${items}</ul>` : `<ol start="${block.start}">${items}</ol>`;
      }
      case "table": {
        const rows = block.rows.map((row, at) =>
          row.map((cell) => at ? `<td>${drawInline(cell)}</td>` : `<th>${drawInline(cell)}</th>`)
        );
        return `<table>${rows.map((cells) => `<tr>${cells.join("")}</tr>`).join("")}</table>`;
      }
    }
  }).join("");
}

function drawInline(parts: readonly Inline[]): string {
  return parts.map((part) => {
    if ("parts" in part) return `<${part.style}>${drawInline(part.parts)}</${part.style}>`;
    return part.style === "code" ? `<code>${text(part.text)}</code>` : text(part.text);
  }).join("");
}

/** Any text as an element's contents, with the places of secrets marked. */
function text(content: string): string {
  return escape(content).replace(/\[redacted: [\w -]{1,60}\]/g, "<mark>$&</mark>");
}

/** `::` and `##` are broken up too, since a CI runner that is shown the page would obey them. */
function escape(content: string): string {
  return content.replace(/[&<>"']|(?<=:):|(?<=#)#/g, (character) => `&#${character.charCodeAt(0)};`);
}
