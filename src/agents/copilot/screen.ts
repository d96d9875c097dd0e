// Recognises what Copilot draws, at any width, so that keys go only where they are meant to.

const RULE = /^─{10,}$/;
const MAX_FOOTER_LINES = 4;
/** What stands in the input box for a long paste, once squeezed. */
const PASTE_TOKEN = /\[Paste#\d+(?:-\d+lines)?\]|\[Savedpastedcontenttoworkspace\([^)]+\)id=\d+\]/;
/** The end of one whose start has scrolled out of the box. */
const CUT_TOKEN = /^#?[\d-]*(lines)?\]/;

/** The dialog at the foot of the screen, with its text squeezed. */
export interface Dialog {
  text: string;
  /** Its numbered choices, the first at index 0. */
  choices: string[];
  /** The index of the choice that the cursor is on. */
  cursor: number;
}

/** Drops all that depends on where lines wrap. */
export function squeeze(text: string): string {
  return text.replace(/[\s│─┃]/g, "");
}

/** What the input box holds, squeezed; null unless the screen ends with that box and its footer. */
export function readInputBox(screen: string): string | null {
  const lines = screen.trimEnd().split("\n");
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom && RULE.test(line));
  if (top < 0 || lines.length - 1 - bottom > MAX_FOOTER_LINES || !lines[top + 1]!.startsWith("❯")) return null;
  return squeeze(lines.slice(top + 1, bottom).join("")).slice(1);
}

/** Whether the footer says that a draft has been set aside. */
export function hasStash(screen: string): boolean {
  return screen.slice(screen.lastIndexOf("─")).includes("stashed");
}

/** Whether the input box holds some of this text, and nothing else. A long text is folded, or scrolls. */
export function holdsText(screen: string, text: string): boolean {
  const box = readInputBox(screen);
  const whole = squeeze(text);
  if (!box) return false;
  return box.replace(CUT_TOKEN, "").split(PASTE_TOKEN).every((part) => whole.includes(part));
}

export function readDialog(screen: string): Dialog | null {
  const lines = screen.trimEnd().split("\n");
  if (!lines.at(-1)!.startsWith("╰")) return null;
  const inside = lines.slice(lines.findLastIndex((line) => line.startsWith("╭")) + 1, -1);
  const first = inside.findLastIndex((line) => /^│[ ❯]+1\. /.test(line));
  const dialog: Dialog = { text: squeeze(inside.join("")), choices: [], cursor: -1 };
  if (first < 0) return dialog;
  for (const line of inside.slice(first).map(squeeze)) {
    if (line.startsWith("↑")) break;
    const label = new RegExp(`^(❯?)${dialog.choices.length + 1}\\.(.*)`).exec(line);
    if (label?.[1]) dialog.cursor = dialog.choices.length;
    dialog.choices.push(label ? label[2]! : `${dialog.choices.pop()}${line}`);
  }
  return dialog;
}

/** Names a dialog that comes before the first prompt, of which the session file says nothing. */
export function findStartDialog(screen: string): string | null {
  const dialog = readDialog(screen);
  if (!dialog) return null;
  if (dialog.text.includes("Doyoutrust")) return "whether to trust this folder";
  if (dialog.text.includes("inusebyanother")) return "whether to resume a session that seems to be in use";
  return dialog.cursor >= 0 ? "a start-up dialog" : null;
}
