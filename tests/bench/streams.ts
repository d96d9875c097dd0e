import { join } from "node:path";
import type { Sandbox } from "../support/cli.ts";
import { measure } from "./measure.ts";

/** The last words of every generated stream. Finding them shows that a command did the whole job. */
export const FINAL_ANSWER = "FINAL-ANSWER: all tests pass.";

/** Writes a synthetic Claude Code run, the same every time, and returns its path. */
export async function claudeStream(box: Sandbox, { bytes = 50e6, partial = false } = {}): Promise<string> {
  const path = box.path(`claude-${bytes}${partial ? "-partial" : ""}.jsonl`);
  const generator = [Deno.execPath(), "run", "-A", "--no-config", join(import.meta.dirname!, "claude-stream.mjs")];
  await measure(box, { command: [...generator, `${bytes}`, ...partial ? ["--partial"] : []], stdout: path });
  return path;
}
