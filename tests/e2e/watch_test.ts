import assert from "node:assert/strict";
import { executable, projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { type Terminal, terminal } from "../support/tmux.ts";
import { GATE, shell } from "./workers.ts";

/** Runs a command, then says how it ended and whether the terminal's settings came back. */
const CHECKED = `a=$(stty -g); sh -c 'echo $$ >pid; exec "$@"' sh "$@"; c=$?
[ "$a" = "$(stty -g)" ] && echo "restored $c"; read line`;

async function assertRestored(term: Terminal, shown: string): Promise<void> {
  await term.waitFor(shown);
  const modes = await Promise.all(["alternate_on", "cursor_flag", "mouse_any_flag"].map((name) => term.property(name)));
  assert.deepEqual(modes, ["0", "1", "0"]);
}

Deno.test("watch follows a run from an empty screen to its failure and its deletion", async () => {
  await using box = sandbox();
  await using term = await terminal(box, [executable(), "watch"], { columns: 100 });
  await term.waitFor("No runs yet");
  const run = box.spawn(shell("text", `echo compiling; ${GATE}; exit 3`));
  await term.waitFor(/working.*compiling/);
  box.write("go", "");
  await run.wait();
  await term.waitFor(/failed.*was working/);
  assert.match(await term.property("pane_title"), /^1 failed/);
  await term.keys("e");
  await term.waitFor("Evidence");
  await term.keys("e", "Enter");
  await term.waitFor(/^\s*compiling/m);
  Deno.removeSync(box.record("r"), { recursive: true });
  await term.waitFor("gone");
  await term.keys("Escape");
  await term.waitFor("No runs yet");
});

Deno.test("the terminal is restored after q, Ctrl-C and SIGTERM", async () => {
  await using box = sandbox();
  for (const [ending, code] of [["q", 0], ["C-c", 0], ["SIGTERM", 143]] as const) {
    await using term = await terminal(box, ["sh", "-c", CHECKED, "sh", executable(), "watch"]);
    await term.waitFor("No runs yet");
    if (ending === "SIGTERM") Deno.kill(Number(box.read("pid")), ending);
    else await term.keys(ending);
    await assertRestored(term, `restored ${code}`);
  }
});

Deno.test("an internal error restores the terminal before it is reported", async () => {
  await using box = sandbox();
  const script = box.write(
    "faulty.ts",
    `import { main } from "${projectRoot}/src/commands/main.ts";
    Deno.addSignalListener("SIGUSR2", () => void setTimeout(() => { throw new Error("a fault"); }));
    Deno.exit(await main(["watch"]));`,
  );
  const deno = [Deno.execPath(), "run", "-A", "--config", `${projectRoot}/deno.json`, script];
  const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const env = { DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir };
  await using term = await terminal(box, ["sh", "-c", CHECKED, "sh", ...deno], {
    env: { ...Deno.env.toObject(), ...box.env, ...env },
  });
  await term.waitFor("No runs yet");
  Deno.kill(Number(box.read("pid")), "SIGUSR2");
  await assertRestored(term, "agent-stream: a fault\nrestored 1");
});

Deno.test("Ctrl-Z gives the shell its terminal, fg takes it back, and a hang-up ends the watcher", async () => {
  await using box = sandbox();
  await using term = await terminal(box, ["bash", "--norc", "-i"]);
  await term.type(`sh -c 'echo $$ >pid; exec "$0" watch' '${executable()}'\n`);
  await term.waitFor("No runs yet");
  await term.keys("C-z");
  await assertRestored(term, "Stopped");
  await term.type("fg\n");
  await term.waitFor("No runs yet");
  await term.keys("?");
  await term.waitFor("Everywhere");
  await term.hangUp();
  await eventually(() => !isAlive(Number(box.read("pid"))));
});

Deno.test("piped, watch prints a table in which a broken record is one row", async () => {
  await using box = sandbox();
  assert.match((await box.run(["watch"])).stdout, /\nno runs\n$/);
  await box.run(shell("text", "echo fine"));
  box.write(box.record("torn", "state.json"), '{"schema":');
  const { code, stdout } = await box.run(["watch", "--ascii"]);
  assert.match(stdout, /\? unknown +torn .*unreadable.*\n\+ done +r /);
  assert.match(stdout, /^[ -~\n]+$/);
  assert.equal(code, 0);
});
