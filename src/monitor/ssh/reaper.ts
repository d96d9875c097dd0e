// Each ssh has a session of its own, so Ctrl-C does not reach it, and one that hangs would outlive us. A signal handler
// here would take the signal from the command; a shell that sees its stdin close works even after SIGKILL.
const SCRIPT = 'while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done';

const groups = new Set<number>();
let reaper: WritableStreamDefaultWriter<Uint8Array> | undefined;

/** Has a process group killed when this process ends, unless the returned function is called first. */
export function reapAtExit(group: number): () => void {
  groups.add(group);
  tellReaper();
  return () => {
    groups.delete(group);
    tellReaper();
  };
}

function tellReaper(): void {
  try {
    reaper ??= startReaper();
    reaper.write(new TextEncoder().encode(`${[...groups].join(" ")}\n`)).catch(() => {});
  } catch {
    // Every ordinary way out ends the processes anyway.
  }
}

function startReaper(): WritableStreamDefaultWriter<Uint8Array> {
  const stdio = { stdin: "piped", stdout: "null", stderr: "null" } as const;
  const child = new Deno.Command("/bin/sh", { args: ["-c", SCRIPT], cwd: "/", detached: true, ...stdio }).spawn();
  child.unref();
  return child.stdin.getWriter();
}
