import assert from "node:assert/strict";
import fc from "fast-check";
import { marked } from "marked";
import { sanitise } from "../../../src/base/text/sanitise.ts";
import { transcriptMarkdown } from "../../../src/ui/cards/transcript/markdown.ts";
import { HOSTILE } from "../../actions/export/hostile.ts";

function markdownWith(text: string): string {
  const kinds = ["prompt", "message", "reasoning", "output", "result", "note", "warning", "error"];
  const entries = [
    { kind: "tool", name: text, summary: text, status: "failed", error: `e${text}`, input: `i${text}`, output: text },
    { kind: "request", reason: text, text, answer: null },
    { kind: "plan", items: [{ status: "active", text }] },
    ...kinds.map((kind) => ({ kind, text })),
  ].map((entry) => ({ ...entry, at_s: null }));
  const run = { name: text, health: "done", assurance: null, reason: text, project: { name: text }, elapsed_s: 1 };
  const logs = [{ name: "stderr", text }];
  return [...transcriptMarkdown({ run, task: `t${text}`, entries, logs, gaps: [text], exported_at: "now" })].join("");
}

function assertOnlyText(text: string): void {
  const tokens = marked.lexer(markdownWith(sanitise(text)));
  const [live, headings] = [[], []];
  marked.walkTokens(tokens, ({ type, raw, text }) => {
    if (["html", "link", "image", "def", "table"].includes(type)) live.push(raw);
    if (type === "heading") headings.push(text);
  });
  assert.deepEqual([live, headings.slice(1)], [[], ["Task", "Transcript", "Prompt", "Log: stderr"]]);
  assert.match(tokens.at(-1).raw, /^Exported by/);
}

Deno.test("no text becomes HTML, a link, an image or a heading in Markdown, or swallows what follows", () => {
  for (const text of [...HOSTILE, HOSTILE.join("\n"), HOSTILE.join("\n\n")]) assertOnlyText(text);
  const marks = "` `` ``` ~~~ <b> [a](b) ![a](b) \\ * ** _ - 1. > # | = a a@b.c www.a.b http://a.b [a]: &".split(" ");
  const texts = fc.string({
    unit: fc.constantFrom(...marks, " ", " ", "    ", "\t", "\n", "\n", "\n\n", "\u2028"),
    maxLength: 30,
    size: "max",
  });
  fc.assert(fc.property(texts, assertOnlyText), { numRuns: 300 });
});

Deno.test("an agent's own Markdown keeps its emphasis, code and lists", () => {
  const text = "Added `mean()` to **calc.py**:\n\n1. one\n2. two\n\n```text\na < b\n```";
  assert.ok(markdownWith(text).includes(`\n\n${text}\n\n`));
});
