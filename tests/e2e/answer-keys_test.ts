import assert from "node:assert/strict";
import { Crew } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { type Terminal, terminal } from "../support/tmux.ts";

const RUN = `'${executable()}' run --id r --agent claude --permission ask`;

async function prompt(crew: Crew): Promise<Terminal> {
  const term = await terminal(crew, ["bash", "--norc", "--noprofile"], { columns: 120, rows: 50, env: { PS1: "> " } });
  await term.waitFor(">");
  return term;
}

async function enter(term: Terminal, line: string): Promise<void> {
  await term.type(`${line}\n`);
}

/** The first keys after a request appears are ignored, so this types until the request has an answer. */
function answerWith(crew: Crew, term: Terminal, request: string, keys: string): Promise<unknown> {
  const answered = () => crew.json("r", "requests.json").some(({ id, how }) => id === request && how !== null);
  return eventually(async () => answered() || (await term.type(keys), false), { intervalMs: 300 });
}

Deno.test("keys in the pane answer the request shown, and the terminal is left as it was found", async () => {
  await using crew = new Crew();
  await using term = await prompt(crew);
  await enter(term, `stty -g > before; ${RUN} ask-one ask-two question question; stty -g > after`);
  await term.waitFor(/rm ask-one.*press y to allow/s);
  await answerWith(crew, term, "r1", "y");
  await term.waitFor(/--request r2.*press y to allow/s);
  await answerWith(crew, term, "r2", "n");

  await term.waitFor("type the answer here");
  await term.type("meant for the first");
  await term.waitFor("meant for the first");
  await crew.ok(["answer", "r", "sub"]);
  await term.waitFor(/--request r4.*type the answer here/s);
  await answerWith(crew, term, "r4", "mul\n");

  await eventually(() => assert.equal(crew.read("after"), crew.read("before")));
  const said = crew.decisions("r").map(({ behavior, updatedInput }) =>
    updatedInput?.answers?.["Which one?"] ?? behavior
  );
  assert.deepEqual(said, ["allow", "deny", "sub", "mul"]);
});

Deno.test("Ctrl-C at a request cancels the run and restores the terminal", async () => {
  await using crew = new Crew();
  crew.script("job", `trap : INT; stty -g > before; ${RUN} ask-one; stty -g > after`);
  await using term = await terminal(crew, ["job"]);
  await term.waitFor("press y");
  await term.keys("C-c");
  await eventually(() => assert.equal(crew.read("after"), crew.read("before")));
  assert.equal(crew.json("r").outcome.kind, "cancelled");
});

Deno.test("the terminal never stops a run in the background, and its keys work again in the foreground", async () => {
  await using crew = new Crew();
  await using term = await prompt(crew);
  await enter(term, `${RUN} ask-one ask-two &`);
  await crew.asked("r", "r1");
  await enter(term, "echo y > typed; fg");
  await eventually(() => crew.read("typed") === "y\n");
  await answerWith(crew, term, "r1", "y");
  await term.waitFor(/--request r2.*press y/s);

  await term.keys("C-z");
  await term.waitFor("Stopped");
  await enter(term, "bg; echo > resumed; wait %1; echo $? > status");
  await eventually(() => crew.read("resumed"));
  const { beat } = crew.json("r", "heartbeat.json");
  await eventually(() => crew.json("r", "heartbeat.json").beat > beat);
  await crew.ok(["answer", "r", "allow"]);
  await eventually(() => assert.equal(crew.read("status"), "0\n"));
});

Deno.test("a terminal frozen by Ctrl-S does not hold up a run that is answered from elsewhere", async () => {
  await using crew = new Crew();
  await using term = await terminal(crew, ["sh", "-c", `${RUN} ask-one ask-two`]);
  await term.waitFor("press y");
  await term.keys("C-s");
  await crew.ok(["answer", "r", "allow"]);
  await crew.asked("r", "r2");
  await crew.ok(["answer", "r", "allow"]);
  assert.equal((await crew.ended("r")).outcome.kind, "success");
});
