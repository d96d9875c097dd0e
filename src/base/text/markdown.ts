// Any text as Markdown that shows that text: no HTML, link, image or mention, and no way out of its place.

/** Forges make links of addresses, mentions and issue numbers even when they are escaped, but never in code. */
const LINKED = /:\/\/|www\.|@|#\d|mailto:|xmpp:/i;

/** One line in a code span. */
export function codeSpan(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  const ticks = "`".repeat(longestTicks(line) + 1);
  return line && (ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``);
}

/** A fenced block, whose fence is longer than any inside it. */
export function codeBlock(text: string): string {
  const fence = "`".repeat(Math.max(3, longestTicks(text) + 1));
  return `${fence}text\n${text.replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd()}\n${fence}`;
}

/** Words within a paragraph. Pass the whole paragraph through `paragraph` afterwards. */
export function escapeWords(text: string): string {
  return text.replace(
    /\S+/g,
    (word) => LINKED.test(word) ? codeSpan(word) : word.replace(/[\\`*_[\]<>&~|$#]/g, "\\$&"),
  );
}

/** Keeps escaped words from starting a list, a rule or a code block, and keeps their line breaks. */
export function paragraph(escaped: string): string {
  return escaped.split(/[\r\n]/).map((line) => line.trim()).filter(Boolean)
    .map((line) => line.replace(/^(?=[-+=:])|^\d{1,9}(?=[.)](\s|$))/, "$&\\")).join("  \n");
}

function longestTicks(text: string): number {
  let longest = 0;
  for (const [ticks] of text.matchAll(/`+/g)) longest = Math.max(longest, ticks.length);
  return longest;
}
