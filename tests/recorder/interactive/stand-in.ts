/** A stand-in for Claude Code: a shell script that runs the commands it is sent, as its own children. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";

export const SESSION = "2b143f6c-3103-44bc-96a5-65051ddefb30";

export function standIn(box: Sandbox, env: Record<string, string> = {}) {
  const program = box.script("claude", 'while read -r line; do eval "$line"; echo "ran $?"; done');
  const process = box.spawn([], { program, openStdin: true, env: { ...env, BIN: executable() } });
  const transcript = box.write(`claude/projects/calc/${process.pid}.jsonl`, "");
  let count = 0;
  const run = async (command: string) => {
    const expected = "ran 0\n".repeat(++count);
    await process.write(`${command}\n`);
    await eventually(() => process.stdout.length >= expected.length);
    assert.deepEqual([process.stdout, process.stderr], [expected, ""], "a hook is silent and exits with 0");
  };
  /** The command that fires a hook, through a shell that stays between the two. */
  const firing = (payload: string | Uint8Array) =>
    `sh -c '"$BIN" hook; exit $?' < ${box.write(`payloads/${crypto.randomUUID()}`, payload)}`;
  const payload = (name: string, fields: object = {}) =>
    JSON.stringify({
      session_id: SESSION,
      transcript_path: transcript,
      cwd: box.dir,
      hook_event_name: name,
      ...fields,
    });
  return {
    ...{ process, run, firing, payload },
    fire: (name: string, fields: object = {}) => run(firing(payload(name, fields))),
    /** Writes the status file that the real program keeps. */
    status: (status: string, waitingFor?: string) =>
      box.write(
        `claude/sessions/${process.pid}.json`,
        JSON.stringify({ sessionId: SESSION, status, waitingFor, statusUpdatedAt: Date.now() }),
      ),
    transcribe: (entry: object) => Deno.writeTextFileSync(transcript, `${JSON.stringify(entry)}\n`, { append: true }),
  };
}
