import assert from "node:assert/strict";
import { BUILT_IN_THEMES } from "../../src/ui/theme/find-theme.ts";
import { HEALTHS } from "../../src/model/health/health.ts";
import { executable, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { terminal } from "../support/tmux.ts";
import { FIXTURE, uncoloured } from "../ui/theme/samples.ts";

const COLOUR = { TERM: "xterm", AGENT_RUN_COLOR: "always", COLUMNS: "120" };
const WORKER = ["--format", "text", "--", "sh", "-c", "echo hello; exit 3"];

function project(theme: object = FIXTURE) {
  const box = sandbox();
  box.write(".git/HEAD", "");
  box.write(".agent-stream/config.json", '{"theme": "project"}');
  box.write(".agent-stream/theme.json", JSON.stringify(theme));
  return box;
}

Deno.test("run, follow and present use the project's theme, and a pipe does not", async () => {
  await using box = project();
  await using term = await terminal(box, [executable(), "run", "--id", "one", ...WORKER], { rows: 40 });
  assert.match(await term.waitFor("✗ Lost  failed · exit 3", { history: true }), /\^ away/);
  assert.equal(await term.exitCode(), 3);
  const [followed, presented, piped] = await Promise.all([
    box.run(["follow", "one"], { env: COLOUR, cwd: "/" }),
    box.run(["present"], { env: COLOUR, stdin: "[tool] Bash\n" }),
    box.run(["follow", "one"]),
  ]);
  assert.match(uncoloured(followed.stdout), /\^ away[^]*✗ Lost {2}failed/);
  assert.match(presented.stdout, /burn Bash/);
  assert.match(piped.stdout, /^✗ failed · exit 3/m);
});

Deno.test("the record is the same under every theme", async () => {
  await using box = project();
  const events = box.write(
    "events.jsonl",
    [
      { type: "thread.started", thread_id: "t" },
      { type: "item.completed", item: { id: "1", type: "todo_list", items: [{ text: "a", completed: true }] } },
      { type: "item.completed", item: { id: "2", type: "agent_message", text: "hello" } },
      { type: "turn.failed", error: { message: "no" } },
    ].map((event) => `${JSON.stringify(event)}\n`).join(""),
  );
  const records = await Promise.all(["plain", "project", ...BUILT_IN_THEMES.keys()].map(async (theme) => {
    const env = { ...COLOUR, AGENT_STREAM_THEME: theme };
    await box.run(["run", "--id", theme, "--agent", "codex", "--", "cat", events], { env });
    const state = JSON.parse(box.read(box.record(theme, "state.json")));
    assert.equal(state.theme.name, theme);
    // The last line names the record and how long the run took.
    const display = box.read(box.record(theme, "display.txt")).replace(/^(\[end\] \w+ exit \d+).*/m, "$1");
    return { display, counts: state.counts, todos: state.todos, outcome: state.outcome };
  }));
  assert.match(records[0]!.display, /\[todo\][^]*hello[^]*\[end\]/);
  for (const record of records) assert.deepEqual(record, records[0]);
});

Deno.test("a broken theme gives each command one warning, and the run is unharmed", async () => {
  await using box = project({ ...FIXTURE, gauge: "dial" });
  const run = await box.run(["run", "--id", "one", ...WORKER], { env: COLOUR });
  assert.equal(run.code, 3);
  assert.match(uncoloured(run.stdout), /hello[^]*^✗ failed · exit 3/m);
  const others = [["follow", "one"], ["present"], ["explain", "one"], ["list"]];
  for (const { stderr } of [run, ...await Promise.all(others.map((args) => box.run(args, { env: COLOUR })))]) {
    assert.match(stderr, /^agent-stream: \S+theme\.json: "gauge" .* Using the base look\.\n$/);
  }
});

Deno.test("a warning that nobody reads does not hold up a run", async () => {
  await using box = project({});
  // Stderr is a pipe that is kept full and never read.
  const script = "mkfifo full; exec 3<>full; dd if=/dev/zero of=full bs=4096 count=4096 2>/dev/null & " +
    '"$@" 2>full; echo "status $?"; kill $!';
  const running = box.spawn(["-c", script, "sh", executable(), "run", ...WORKER], { program: "sh" });
  await eventually(() => assert.match(running.stdout, /hello[^]*✗ failed[^]*status 3/));
});

Deno.test("themes lists every theme, marks broken ones and says which applies and why", async () => {
  await using box = project();
  box.write("home/.config/agent-stream/themes/bent.json", JSON.stringify({ ...FIXTURE, eggs_default: "yes" }));
  const listed = async (env: object) =>
    uncoloured((await box.run(["themes"], { env: { ...COLOUR, ...env } })).stdout).replace(/\s+/g, " ");
  const [usual, colourless, quiet] = await Promise.all(
    [{}, { NO_COLOR: "1", AGENT_STREAM_THEME: "radio" }, { AGENT_STREAM_LOUDNESS: "quiet" }].map(listed),
  );
  for (const name of BUILT_IN_THEMES.keys()) assert.ok(usual!.includes(`${name} built in`), name);
  assert.match(usual!, /▸ project \S+theme\.json For tests/);
  assert.match(usual!, /✗ bent broken \S+bent\.json: "eggs_default" must be true or false/);
  assert.match(usual!, /Theme here: project, set in \S+config\.json\./);
  assert.doesNotMatch(usual!, /base look/);
  assert.match(colourless!, /radio, set by AGENT_STREAM_THEME.*base look .* because NO_COLOR is set/);
  assert.match(quiet!, /base look .* because the loudness is quiet/);
});

Deno.test("a preview shows every state, and a broken or missing theme is an error", async () => {
  await using box = project();
  box.write("bad.json", JSON.stringify({ ...FIXTURE, colors: { ok: { hex: "green" } } }));
  const preview = (...args: string[]) => box.run(["themes", "preview", ...args], { env: COLOUR });
  const [loud, balanced, broken, missing] = await Promise.all([
    preview(),
    preview("fixture", "--loudness", "balanced"),
    preview("bad.json"),
    preview("spce"),
  ]);
  const shown = ["^ away", "burn Read", "✓ Landed  success", "✗ crashed", "height 17/40", "│ spice", ...HEALTHS];
  for (const text of shown) assert.ok(uncoloured(loud.stdout).includes(text), text);
  assert.match(uncoloured(balanced.stdout), /\^ away[^]*Eggs \(switched off\)/);
  assert.doesNotMatch(uncoloured(balanced.stdout), /│ spice/);
  assert.deepEqual([loud.code, broken.code, broken.stdout, missing.code], [0, 2, "", 2]);
  assert.match(broken.stderr, /^agent-stream: \S+bad\.json: "colors\.ok\.hex" must look like .*\n$/);
  assert.match(missing.stderr, /Did you mean "space"/);
});
