import { causeOf } from "../../system/errors.ts";
import { within } from "../../system/time.ts";

const DRAIN_MS = 200;
const MAX_STDERR = 8192;

export interface CallOptions {
  stdin?: string;
  signal: AbortSignal;
  /** May throw, which ends the call. Returns true once nothing more is wanted. */
  onStdout(bytes: Uint8Array): boolean;
}

/** Runs ssh once. Rejects with the signal's reason when aborted, and leaves no process behind either way. */
export async function callSsh(
  [program, ...args]: readonly string[],
  { stdin = "", signal, onStdout }: CallOptions,
): Promise<{ code: number; stderr: string }> {
  signal.throwIfAborted();
  let child: Deno.ChildProcess;
  try {
    // With no terminal of its own, neither ssh nor a jump host's ssh can prompt over the screen.
    child = new Deno.Command(program!, { args, stdin: "piped", stdout: "piped", stderr: "piped", detached: true })
      .spawn();
  } catch (error) {
    throw new Error(
      `cannot run ${program}: ${error instanceof Deno.errors.NotFound ? "it is not on the PATH" : causeOf(error)}`,
    );
  }
  let failure: unknown = null;
  let exited = false;
  const kill = (): void => {
    try {
      if (!exited) Deno.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just exited.
    }
  };
  signal.addEventListener("abort", kill);
  const input = child.stdin.getWriter();
  input.write(new TextEncoder().encode(stdin)).then(() => input.close()).catch(() => {});

  const [out, err] = [child.stdout.getReader(), child.stderr.getReader()];
  const satisfied = Promise.withResolvers<void>();
  let stderr = "";
  const readOut = (async (): Promise<void> => {
    for (let next; !(next = await out.read()).done;) if (onStdout(next.value)) return satisfied.resolve();
  })().catch((error) => {
    failure = error;
    kill();
  });
  const readErr = (async (): Promise<void> => {
    const decoder = new TextDecoder();
    for (let next; !(next = await err.read()).done;) {
      stderr = (stderr + decoder.decode(next.value, { stream: true })).slice(-MAX_STDERR);
    }
  })().catch(() => {});

  // Something that an rc file started can keep the session open long after the reply.
  await Promise.race([child.status, satisfied.promise]);
  if (!await within(5 * DRAIN_MS, child.status)) kill();
  const { code } = await child.status;
  exited = true;
  signal.removeEventListener("abort", kill);
  // A new master connection inherits the pipes, so their end may be a minute away.
  await within(DRAIN_MS, readOut);
  if (code !== 0) await within(DRAIN_MS, readErr);
  await Promise.allSettled([out.cancel(), err.cancel()]);
  signal.throwIfAborted();
  if (failure !== null) throw failure;
  return { code, stderr };
}
