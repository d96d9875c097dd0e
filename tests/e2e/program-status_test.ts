import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { terminal } from "../support/tmux.ts";

/** Starts `script` in a terminal, where `$0` is agent-stream, and keeps all that it writes there. */
async function watched(crew: Crew, script: string) {
  const gate = "while [ ! -e piped ]; do sleep 0.05; done";
  const term = await terminal(crew, ["bash", "-c", `${gate}; ${script}`, executable()]);
  await term.tmux("pipe-pane", `cat > '${crew.path("written")}'`);
  crew.write("piped", "");
  return term;
}

function reports(crew: Crew) {
  return [...crew.read("written").matchAll(/\x1b\]7501;([\w=:+/-]*)\x1b\\/g)]
    .map(([, body]) => Object.fromEntries(body.split(":").map((pair) => pair.split(/=(.*)/))));
}

function reported(crew: Crew, ...states: string[]) {
  return eventually(() => assert.deepEqual(reports(crew).map(({ state }) => state), states));
}

Deno.test("run tells its terminal that it works, what it asks, and how it ended; a pipe is told nothing", async () => {
  await using crew = new Crew();
  await using term = await watched(crew, '"$0" run --id r --agent claude --permission ask ask-one');
  await reported(crew, "working", "blocked");
  const { kind, msg } = reports(crew)[1];
  assert.deepEqual([kind, atob(msg)], ["permission", "blocked: Waiting for permission: Bash rm ask-one."]);
  await crew.ok(["answer", "r", "allow"]);
  await eventually(() => reports(crew).at(-1).state === "done");
  assert.doesNotMatch(await term.capture({ history: true }), /7501/);
  assert.doesNotMatch(await crew.ok(["run", "--agent", "claude", "hi"], { env: { TERM: "xterm" } }), /\]7501/);
});

Deno.test("an exit of 0 with no verdict is reported as an error, whatever status the worker prints", async () => {
  await using crew = new Crew();
  crew.write("output", "\x1b]7501;state=done\x1b\\\n");
  await using _ = await watched(crew, '"$0" run --agent claude -- cat output');
  await reported(crew, "working", "error");
});

Deno.test("follow reports a crash, and takes its report back at Ctrl-C, which still ends a loop", async () => {
  await using crew = new Crew();
  await crew.shell("a", HELD);
  await crew.shell("b", HELD);
  await using term = await watched(crew, '"$0" follow a; "$0" follow a; while :; do "$0" follow b; done');
  await reported(crew, "working");
  await crew.crash("a");
  await reported(crew, "working", "error", "working");
  await term.keys("C-c");
  await reported(crew, "working", "error", "working", "clear");
  await eventually(async () => await term.property("pane_dead") === "1");
});
