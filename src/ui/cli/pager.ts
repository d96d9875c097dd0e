import { git } from "../../base/os/git.ts";
import { printExact, printProblem } from "../../base/os/stdio.ts";

/** What `sh` exits with when it cannot run a command. */
const NOT_RUN = [126, 127];

/** Shows text on the terminal through the pager that git would use for a diff. */
export async function page(text: string): Promise<void> {
  const pager = await choosePager();
  if (pager === "" || pager === "cat") return await printExact(text);
  // Git's own defaults: keep colours, and do not page what fits.
  const env = { LESS: Deno.env.get("LESS") ?? "FRX", LV: Deno.env.get("LV") ?? "-c" };
  // Ctrl-C is the pager's. If we left first, it would fight the shell for the terminal.
  const ignore = (): void => {};
  Deno.addSignalListener("SIGINT", ignore);
  try {
    const child = new Deno.Command("/bin/sh", { args: ["-c", pager], env, stdin: "piped" }).spawn();
    // A reader may quit before the end.
    await new Blob([text]).stream().pipeTo(child.stdin).catch(ignore);
    if (!NOT_RUN.includes((await child.status).code)) return;
  } finally {
    Deno.removeSignalListener("SIGINT", ignore);
  }
  await printExact(text);
  await printProblem(`the pager (${pager}) could not be run. Set GIT_PAGER to another, or to cat.`);
}

async function choosePager(): Promise<string> {
  const [own, usual] = await Promise.all([git(".", "config", "pager.diff"), git(".", "var", "GIT_PAGER")]);
  if (own.ok && /^(false|no|off|0|)$/i.test(own.text)) return "";
  if (own.ok && !/^(true|yes|on|1)$/i.test(own.text)) return Deno.env.get("GIT_PAGER") ?? own.text;
  return usual.ok ? usual.text : Deno.env.get("GIT_PAGER") ?? Deno.env.get("PAGER") ?? "less";
}
