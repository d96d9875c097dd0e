import assert from "node:assert/strict";
import { executable, projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { type Terminal, terminal } from "../support/tmux.ts";
import { assertOneLineError, GATE, shell } from "./workers.ts";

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
  await term.waitFor(/in flight.*compiling/);
  assert.equal(await term.property("window_bell_flag"), "0");
  box.write("go", "");
  await run.wait();
  await term.waitFor(/failed.*was in flight/);
  assert.match(await term.property("pane_title"), /^1 failed/);
  assert.equal(await term.property("window_bell_flag"), "1");
  await term.keys("e");
  await term.waitFor("Evidence");
  await term.keys("e", "Enter");
  await term.waitFor(/^\s*compiling/m);
  Deno.removeSync(box.record("r"), { recursive: true });
  await term.waitFor("gone");
  await term.keys("Escape");
  await term.waitFor("No runs yet");
});

Deno.test("loading markdown wipes nothing from the screen", async () => {
  await using box = sandbox();
  await box.spawn(shell("text", "echo '- **first** point'")).wait();
  await using term = await terminal(box, [executable(), "watch", "--loudness", "quiet", "r"]);
  await term.waitFor("- **first** point");
  await term.keys("j", "p", "m");
  await term.waitFor(/• first point[^]*exit 0[^]*esc back/);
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
    `import { main } from "${projectRoot}/src/ui/cli/commands/main.ts";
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

Deno.test("a missing theme is one warning, on the screen and still there after it", async () => {
  await using box = sandbox();
  await using term = await terminal(box, ["sh", "-c", CHECKED, "sh", executable(), "watch", "--theme", "nope"]);
  await term.waitFor(/no theme called "nope"[^]*No runs yet/);
  await term.keys("q");
  assert.equal((await term.waitFor("restored 0")).match(/no theme called/g)?.length, 1);
});

Deno.test("with no board file, board says how to write one and shows this machine", async () => {
  await using box = sandbox();
  const { code, stdout, stderr } = await box.run(["board"]);
  assert.match(stderr, /board\.json.*"machines"/);
  assert.match(stdout, /^\S+ {2}no runs/m);
  assert.equal(code, 0);
  assertOneLineError(await box.run(["watch", "--board", "b.json", "."]), 2, /--board/);
  assertOneLineError(await box.run(["board", "b.json"]), 2, /b\.json/);
});

sshTest("the board shows a run over ssh, opens it, and marks it offline when its machine goes", async () => {
  await using box = sandbox();
  await using sshd = await new Sshd().start();
  const run = box.spawn(shell("text", `echo compiling; ${GATE}`));
  const machines = [{ name: "far", root: box.record("r").replace(/\/r$/, "") }, { name: "shut" }];
  const file = box.write("board.json", JSON.stringify({ machines }));
  const command = [executable(), "board", file, "--theme", "plain"];
  await using term = await terminal(box, command, { columns: 110, env: sshd.env });
  await term.waitFor(/far +1 open[^]*working.*compiling[^]*shut ! offline[^]*no signal.*refused/);
  await term.keys("g", "Enter");
  await term.waitFor(/^\s*compiling/m);
  await term.keys("h");
  await sshd.stop();
  await term.waitFor(/far ! offline[^]*no signal[^]*offline.*It was working/);
  await term.keys("q");
  assert.equal(await term.exitCode(), 0);
  box.write("go", "");
  await run.wait();
});
