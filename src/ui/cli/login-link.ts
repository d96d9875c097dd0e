// How `serve` shows the way in.
import { print } from "../../base/os/stdio.ts";
import { isLoopback } from "../web/server/guard.ts";

/** Black on white, from the part of the palette that no terminal's theme changes. */
const INK = "\x1b[38;5;16;48;5;231m";

/** Anything but a terminal gets the link alone. */
export async function printLink(address: string, token: string): Promise<void> {
  const link = `${address}/login?token=${encodeURIComponent(token)}`;
  if (!Deno.stdout.isTerminal()) return await print(`${link}\n`);
  const { renderUnicodeCompact } = await import("uqr");
  // Inverted, so that the blocks are the dark modules and the margin is plain ground.
  const code = renderUnicodeCompact(link, { border: 2, invert: true }).split("\n");
  const hint = isLoopback(new URL(address).hostname)
    ? ["Only this computer can open that address. For a phone, see --url in --help."]
    : [];
  await print(`${[...code.map((row) => `${INK}${row}\x1b[0m`), link, ...hint].join("\n")}\n`);
}
