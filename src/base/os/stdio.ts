import { LogCommandBreaker } from "../text/log-commands.ts";
import { sanitise } from "../text/sanitise.ts";
import { sleep } from "./time.ts";

interface Writer {
  write(bytes: Uint8Array): Promise<number>;
}

const encoder = new TextEncoder();

/** Writes everything, off the main thread, so that a reader that stops reading blocks nothing else. */
export async function writeAll(to: Writer, data: string | Uint8Array): Promise<void> {
  const bytes = typeof data === "string" ? encoder.encode(data) : data;
  for (let at = 0; at < bytes.length;) {
    try {
      at += await to.write(bytes.subarray(at));
    } catch (error) {
      // A program that shares our stdout may have made it non-blocking.
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      await sleep(5);
    }
  }
}

const breaker = new LogCommandBreaker();
let mayBeLogged: boolean | undefined;

/** Prints text for a person. Where it may end in a CI log, no runner will take any of it for a command. */
export function print(text: string): Promise<void> {
  mayBeLogged ??= !Deno.stdout.isTerminal() ||
    ["CI", "TF_BUILD", "TEAMCITY_VERSION"].some((name) => Deno.env.has(name));
  return printExact(mayBeLogged ? breaker.push(text) : text);
}

/** Prints data for a program, byte for byte. */
export function printExact(data: string | Uint8Array): Promise<void> {
  return writeAll(Deno.stdout, data);
}

/** Prints one line on stderr. Never fails, since there would be nowhere left to say so. */
export function printProblem(message: string): Promise<void> {
  return writeAll(Deno.stderr, problemLine(message)).catch(() => {});
}

/** A message as the one inert line that stderr gets. */
export function problemLine(message: string): string {
  return new LogCommandBreaker().push(`agent-stream: ${sanitise(message).replaceAll("\n", " ")}\n`);
}

export function terminalSize(): { columns: number; rows: number } | null {
  try {
    const size = Deno.stdout.isTerminal() ? Deno.consoleSize() : null;
    return size && size.columns > 0 ? size : null;
  } catch {
    return null;
  }
}

/** Stdin as it arrives. Each chunk is valid until the next is asked for, which spares the collector one per read. */
export async function* readStdin(): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(256 * 1024);
  for (let count; (count = await Deno.stdin.read(buffer)) !== null;) yield buffer.subarray(0, count);
}
