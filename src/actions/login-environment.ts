// A command over ssh skips the files in which nvm, Homebrew and the like say where agents are.
import { AGENT_FOLDER_VARIABLES } from "../agents/folder-variables.ts";
import { FROM_LOGIN } from "../base/os/self.ts";

/** Only what decides where things are found, as for the timer. */
const TAKEN = ["PATH", ...AGENT_FOLDER_VARIABLES];
const PATIENCE_MS = 8000;
const MAX_OUTPUT = 1024 * 1024;

/** Makes this process find agents as the user's terminal does. With no answer from the shell, nothing changes. */
export async function adoptLoginEnvironment(): Promise<void> {
  Deno.env.delete(FROM_LOGIN);
  const shell = Deno.env.get("SHELL");
  // nvm is set up only for an interactive shell, whose files may however need a terminal.
  const values = shell && (await askShell(shell, ["-l", "-i"]) ?? await askShell(shell, ["-l"]));
  if (!values) return;
  const folders = [...values[0]!.split(":").map(lasting), ...(Deno.env.get("PATH") ?? "").split(":")];
  values[0] = [...new Set(folders.filter((folder) => folder !== ""))].join(":");
  for (const [at, name] of TAKEN.entries()) if (values[at]) Deno.env.set(name, values[at]);
}

async function askShell(shell: string, flags: string[]): Promise<string[] | null> {
  const mark = crypto.randomUUID();
  // sh does the printing, so that the command means the same in fish.
  const script = `exec /bin/sh -c 'printf "%s\\0" ${mark} ${TAKEN.map((name) => `"$${name}"`).join(" ")} ${mark}'`;
  const stdio = { stdin: "null", stdout: "piped", stderr: "null" } as const;
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(shell, { args: [...flags, "-c", script], detached: true, ...stdio }).spawn();
  } catch {
    return null;
  }
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let output = "";
  try {
    // Not to the end: something that the shell's files started may keep the pipe open.
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream(), { signal })) {
      const [, values, after] = (output += text).split(`${mark}\0`);
      if (after !== undefined) return values!.split("\0");
      if (output.length > MAX_OUTPUT) break;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  try {
    Deno.kill(-child.pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
  return null;
}

/** fnm gives each shell a link of its own, which a timer must not be left with. */
function lasting(folder: string): string {
  try {
    return folder.includes("/fnm_multishells/") ? Deno.realPathSync(folder) : folder;
  } catch {
    return folder;
  }
}
