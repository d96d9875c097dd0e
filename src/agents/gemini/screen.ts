// Recognises Gemini's input box and dialogs, at any width. Old ones stay on the screen, so only its foot counts.

/** How many lines of status can lie below the input box. */
const FOOTER_LINES = 6;
const PERMISSION = /(Allowexecutionof.*|Applythischange|Doyouwanttoproceed)\?●?1\.Allowonce●?2\./;

/** The lines inside the dialog at the foot of the screen, or null if there is none. */
export function readDialog(screen: string): string[] | null {
  const lines = screen.split("\n").map((line) => line.trim()).filter(Boolean);
  if (!lines.at(-1)?.startsWith("╰")) return null;
  return lines.slice(lines.findLastIndex((line) => line.startsWith("╭")) + 1, -1);
}

/** What a dialog at start-up asks. */
export function findStartDialog(screen: string): string | null {
  const text = squeeze(readDialog(screen)?.join("") ?? "");
  const isRestarting = squeeze(screen).endsWith("applythetrustchanges...");
  if (isRestarting || /Doyoutrust|1\.Trustfolder/.test(text)) return "whether to trust this folder";
  return /●\d+\.|Enterto|Escto|Waitingforauth/.test(text) ? "a start-up dialog" : null;
}

/** What a dialog asks that stops a turn while the title still says that it works. */
export function findTurnDialog(screen: string): string | null {
  const text = squeeze(readDialog(screen)?.join("") ?? "");
  if (!/●\d\./.test(text) || PERMISSION.test(text)) return null;
  if (/Usagelimitreached|\d\.(Keeptrying|Switchto).*\d\.Stop/.test(text)) {
    return "what to do now that its model is over quota or unavailable";
  }
  return /potentialloopwasdetected|Furtheractionisrequired/.test(text) ? "whether to carry on" : null;
}

/** Whether a tool's dialog is open, with "Allow once" first, and shows no command that is not part of `request`. */
export function showsPermission(screen: string, request: string): boolean {
  const lines = readDialog(screen) ?? [];
  const text = squeeze(lines.join(""));
  if (!PERMISSION.test(text)) return false;
  if (!text.includes("Allowexecutionof") || text.includes("AllowexecutionofMCP")) return true;
  const command = lines.filter((line) => /^│ │/.test(line) && !/\.\.\. .*hidden/.test(line));
  const whole = squeeze(request);
  return command.length > 0 && command.every((line) => whole.includes(squeeze(line).replace(/…$/, "")));
}

export function showsEmptyInput(screen: string): boolean {
  return /^(Typeyourmessageor|Press'Esc'forNORMAL)/.test(readInput(screen) ?? "");
}

/** Whether the input box holds this text alone. A long one is scrolled, or folded into a label. */
export function showsInput(screen: string, text: string): boolean {
  const shown = readInput(screen);
  if (!shown || showsEmptyInput(screen)) return false;
  return /^\[PastedText:\d+(lines|chars)(#\d+)?\]$/.test(shown) || squeeze(text).endsWith(shown);
}

/** What is in the input box, squeezed. Null if it is not on the screen. */
function readInput(screen: string): string | null {
  const lines = screen.split("\n").filter((line) => line.trim() !== "");
  const start = lines.findLastIndex((line) => /^[ │]{0,2}[>*](\s|$)/.test(line));
  const end = lines.findIndex((line, index) => index > start && /^[▀─╰]/.test(line));
  const below = lines.slice(end + 1);
  if (start < 0 || end < 0 || below.length > FOOTER_LINES || below.some((line) => /^\s*[╭│╰]/.test(line))) return null;
  return squeeze(lines.slice(start, end).join("")).slice(1);
}

/** Text without what wrapping it in a box adds. */
function squeeze(text: string): string {
  return text.replace(/[\s─-╿]/g, "");
}
