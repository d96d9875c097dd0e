import { UserError } from "../../base/os/errors.ts";
import { writeAll } from "../../base/os/stdio.ts";

/** Whether a person is there to be asked. A script never is. */
export function canAsk(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}

/** Asks on the terminal, and throws unless the answer is yes. */
export async function confirmOrStop(question: string): Promise<void> {
  await writeAll(Deno.stderr, `${question} [y/N] `);
  const line = new Uint8Array(1024);
  const reply = new TextDecoder().decode(line.subarray(0, await Deno.stdin.read(line) ?? 0));
  if (!/^y(es)?$/i.test(reply.trim())) throw new UserError("nothing was changed.", 1);
}
