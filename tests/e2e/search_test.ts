import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { endedState, HOUR, plant } from "../monitor/records.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { STAND_INS } from "../support/macos.ts";
import { Sshd, sshTest, whereIs } from "../support/sshd.ts";
import { repository } from "./merge-world.ts";

const SHELL = `it's "$(touch made)" \`touch made\` \\n *;`;

function record(box, id, files, agoMs = 0, state = {}) {
  plant(box, id, endedState(id, "success", agoMs, state), agoMs);
  for (const [name, text] of Object.entries({ display: "", ...files })) box.write(box.record(id, `${name}.txt`), text);
}

async function found(box, ...args) {
  const { code, stdout, stderr } = await box.run(["search", "--json", ...args]);
  assert.notEqual(stdout, "", stderr);
  const { runs, not_searched } = JSON.parse(stdout);
  return { code, runs, not_searched, ids: runs.map(({ id }) => id) };
}

const ids = async (...args) => (await found(...args)).ids.sort();

Deno.test("search finds runs by task, narration and answer, newest first, with the filters of list", async () => {
  await using box = sandbox();
  record(box, "old", { task: "Fix it\nthe Parser is slow\n" }, 5 * HOUR, { agent: "codex" });
  record(box, "new", { answer: "The parser works.\n", display: "[tool] Read parser.ts\nThe parser works.\n" });
  record(box, "foreign", {}, HOUR, { task: 'a "parser"' });
  record(box, "other", { display: "[end] success exit 0 record /parser\n[tool] Bash ls\n" });
  assert.deepEqual((await found(box, "parser")).ids, ["new", "foreign", "old"]);
  const { stdout } = await box.run(["search", "PARSER"]);
  assert.match(stdout, /new .*\n {2}answer +The parser works\.\n {2}narration +Read parser\.ts\n\n/);
  assert.match(stdout, /old .*5h ago · codex\n {2}task +the Parser is slow\n$/);
  assert.deepEqual(await ids(box, "parser", "--agent", "codex"), ["old"]);
  assert.deepEqual(await ids(box, "parser", "--since", "2h", "--older-than", "30m"), ["foreign"]);
  assert.deepEqual(await ids(box, "--regex", "^read .*\\.ts$"), ["new"]);
  assert.deepEqual(await ids(box, "--regex", "(?-i:Parser)"), ["old"]);
  assert.deepEqual(await box.run(["search", "tool"]), { code: 1, stdout: "", stderr: "agent-stream: no match.\n" });
  for (const args of [[], [""], ["a", "b"], ["a\nb"], ["--regex", "("], ["--touched", ""], ["x".repeat(1001)]]) {
    const { code, stderr } = await box.run(["search", ...args]);
    assert.deepEqual([code, stderr.split("\n").length], [2, 2], stderr);
  }
});

Deno.test("of many matching runs the newest fifty are shown, whatever their files' times, and the rest counted", async () => {
  await using box = sandbox();
  for (let n = 0; n < 60; n++) record(box, `r${n}`, { task: "common\n" }, 0, endedState(`r${n}`, "success", n * HOUR));
  const shown = async (...args) => (await box.run(["search", "common", ...args])).stdout.match(/\br\d+|and \d+ older/g);
  const wanted = [...Array.from({ length: 50 }, (_, n) => `r${n}`), "and 10 older"];
  assert.deepEqual([await shown(), await shown("--health", "done")], [wanted, wanted]);
  assert.equal((await shown("--all")).length, 60);
});

Deno.test("a failure that a newer run has replaced does not need a person, though only the failure matches", async () => {
  await using box = sandbox();
  record(box, "first", { task: "needle\n" }, 0, endedState("first", "failed", HOUR, { name: "job" }));
  assert.deepEqual(await ids(box, "needle", "--needs-person"), ["first"]);
  record(box, "second", {}, 0, { name: "job" });
  assert.deepEqual(await ids(box, "needle", "--needs-person"), []);
});

Deno.test("a match in a long line stays in view, clean, and is found across the chunks of a large display", async () => {
  await using box = sandbox();
  const filler = `${"é".repeat(49)}x\n`.repeat(10_485);
  record(box, "big", { display: `${filler}${"語".repeat(300)}NEEDLE\x1b]0;t\x07${"y".repeat(300)}\n${filler}needle` });
  assert.deepEqual((await found(box, "needle")).runs[0].matches.map(({ line }) => line), [10_486, 20_972]);
  const { stdout } = await box.run(["search", "needle"], { env: { COLUMNS: "60" } });
  assert.match(stdout, /^ {2}narration {2}…語{6}NEEDLEy{27}…$/m);
});

Deno.test("--touched takes paths as people type them, with and without a worktree", async () => {
  await using box = await repository("mkdir src; touch src/keep");
  await box.task("tree", "echo x > 'src/[id] é.ts'; echo y > a.txt");
  const edit = (id, cwd, lines) =>
    box.run(["run", "--id", id, "--format", "text", "--", "printf", "%s\\n", ...lines], { cwd });
  await edit("inplace", "repo/src", [`[tool] Edit ${box.path("repo/src/b.ts")}`, "[done] Edit", "Renamed it."]);
  await edit("denied", "repo", [
    "[tool] Write src/b.ts",
    "[error] Write: denied",
    "[tool] Read src/b.ts",
    "[done] Read",
  ]);
  await edit("elsewhere", ".", ["[tool] edit Editing lib/ab.ts", "[done] edit", "[tool] Write a.txt", "[done] Write"]);
  const cases = [
    ...["b.ts", "src/b.ts", "./src/b.ts", box.path("repo/src/b.ts"), "../repo/src/b.ts"].map((
      path,
    ) => [path, "inplace"]),
    ...["src", "src/", "./src", ".", "src/*.ts"].map((path) => [path, "inplace tree"]),
    ...["[id] é.ts", "src/[id] é.ts".normalize("NFD"), "./a.txt"].map((path) => [path, "tree"]),
    ...[["a.txt", "elsewhere tree"], ["*.ts", "elsewhere inplace tree"], ["lib/**/ab.ts", "elsewhere"]],
    ...["worktrees", "tmp", "B.ts", "./b.ts"].map((path) => [path, ""]),
  ];
  for (const [path, wanted] of cases) assert.equal((await ids(box, "--touched", path)).join(" "), wanted, path);
  assert.deepEqual(await ids(box, "renamed", "--touched", "src"), ["inplace"]);
  assert.deepEqual((await found(box, "[id]")).runs[0].matches[0].in, "changed");

  await box.task("many", "for n in $(seq 120); do touch f$n; done");
  const { code, stderr } = await box.run(["search", "--touched", "f99"]);
  assert.equal(code, 2);
  assert.match(stderr, /many was not searched in full: its record leaves out 20 changed files/);
});

Deno.test("--touched finds the edits in real agents' streams, and in a record of 0.1.0", async () => {
  await using box = sandbox();
  const streams = {
    ...Object.fromEntries(["claude", "codex", "gemini", "copilot", "opencode", "pi"].map((agent) => [agent, "plan"])),
    "codex-acp": "plan",
    "copilot-acp": "plan",
  };
  await Promise.all(
    Object.entries(streams).map(([id, name]) => {
      const format = id.endsWith("-acp") ? ["--format", "acp-json"] : ["--agent", id];
      return box.run([
        "run",
        "--id",
        id,
        ...format,
        "--",
        "cat",
        `${projectRoot}/fixtures/streams/${id}/${name}.jsonl`,
      ]);
    }),
  );
  assert.deepEqual(await ids(box, "--touched", "calc.py"), Object.keys(streams).sort());
  for (const id of Object.keys(streams)) {
    assert.match(box.read(box.record(id, "state.json")), /"files":\["[^"]*calc\.py"\]/);
  }

  const changes = ["/p/one.py", "/p/two.py"].map((path) => ({ path, kind: "update" }));
  const item = { id: "i", type: "file_change", changes, status: "completed" };
  await box.run([
    "run",
    "--id",
    "two",
    "--agent",
    "codex",
    "--",
    "echo",
    JSON.stringify({ type: "item.completed", item }),
  ]);
  assert.deepEqual(await ids(box, "--touched", "two.py"), ["two"]);
  await box.run(["-R", `${projectRoot}/fixtures/releases/0.1.0/runs/asked`, box.record("")], { program: "cp" });
  assert.deepEqual(await ids(box, "--touched", "/Users/me/calc/notes.txt"), ["asked"]);
});

for (const tools of ["this system's", "busybox's", ...Deno.build.os === "linux" ? ["stand-ins for a Mac's"] : []]) {
  sshTest(`another machine gives the same matches and troubles with ${tools} tools`, async () => {
    await using box = sandbox();
    await using sshd = await new Sshd().start();
    if (tools === "busybox's") {
      Deno.mkdirSync(box.path("busybox"));
      await box.run(["--install", "-s", box.path("busybox")], { program: "busybox" });
      sshd.loginWith(`PATH=${box.path("busybox")} exec ${box.path("busybox/sh")}`);
    }
    if (tools.includes("Mac")) {
      // Its sh is bash, its stat is BSD's, and its xargs starts nothing when there is no input.
      const tool = (name, script) => Deno.chmodSync(box.write(`mac/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
      tool("stat", `[ "$1" = -f ] || exit 1; shift 2; exec ${whereIs("stat")} -c '%A %Y %s %i.%Z %n' "$@"`);
      tool("xargs", `exec ${whereIs("xargs")} -r "$@"`);
      sshd.loginWith(`PATH=${box.path("mac")}:${STAND_INS}:$PATH exec bash --posix`);
    }
    Object.assign(box.env, sshd.env);
    const machines = [{ name: "here", local: true }, { name: "far", root: box.record("") }];
    const board = box.write("board.json", JSON.stringify({ machines }));
    record(box, "greek", {
      task: "ΟΔΟΣ Ошибка café 𐐀 \u212aelvin\r\n",
      answer: `${"naïve".normalize("NFD")}\nno newline 4711`,
    });
    record(box, SHELL, { display: `${SHELL}\n--flag a+b [x]{2}\n[tool] Edit src/a.ts\n[done] Edit\n` }, HOUR);
    record(box, "binary", {
      display: new Uint8Array([0xff, 0x0a, 0x00, 0x0a, ...new TextEncoder().encode("after it\n")]),
    });
    record(box, "foreign", {}, 0, { task: "only in the state" });
    record(box, "link", {});
    Deno.symlinkSync("../greek/task.txt", box.record("link", "answer.txt"));
    plant(box, "bare", endedState("bare", "success"));
    box.write(box.record("notes", "todo"), "");

    const queries = [
      ...["οδος", "оШИБКА", "CAFÉ", "𐐨", "kelvin", "naïve"].map((text) => [[text], "greek"]),
      ...["\\d{4}$", "caf.\\s", "kelvin$", "(нет|ошибка)+ (?=caf)", "\\p{Script=Greek}"].map((
        text,
      ) => [["--regex", text], "greek"]),
      ...[[SHELL], ["--", "--flag a+b [x]{2}"], ["--touched", "a.ts"]].map((args) => [args, SHELL]),
      [["AFTER"], "binary"],
      [["in the state"], "foreign"],
    ];
    for (const [args, id] of queries) {
      const { runs, not_searched } = await found(box, "--board", board, ...args);
      const [far, here] = runs.toSorted((a, b) => a.machine.localeCompare(b.machine));
      assert.deepEqual([runs.length, far?.id, here?.id], [2, id, id], args.join(" "));
      assert.deepEqual(far.matches, here.matches);
      const troubles = args[0] === "--touched" ? ["bare"] : ["bare", "link"];
      assert.deepEqual(
        not_searched.map(({ run }) => run),
        ["far", "here"].flatMap((at) => troubles.map((id) => `${at}:${id}`)),
      );
    }
    assert.ok(![box.record("made"), `${sshd.home}/made`].some(existsSync));

    for (const id of ["link", "bare"]) Deno.removeSync(box.record(id), { recursive: true });
    assert.equal((await box.run(["search", "nowhere", "--board", board])).code, 1);
    await sshd.stop();
    const { code, stderr } = await box.run(["search", "nowhere", "--board", board]);
    assert.equal(code, 2);
    assert.match(stderr, /far was not searched: .*\n.*no match in what could be searched/);
  }, ...tools === "busybox's" ? ["busybox"] : []);
}

sshTest("a machine whose grep fails, or whose runs folder is missing, has not been searched", async () => {
  await using box = sandbox();
  await using sshd = await new Sshd().start();
  record(box, "one", { task: "needle\n" });
  box.script("grep", "exit 2");
  sshd.loginWith(`PATH=${box.path("bin")}:$PATH exec sh`);
  const machines = [{ name: "far", root: box.record("") }, { name: "far-2", root: "/nowhere" }, { name: "far-new" }];
  Object.assign(box.env, sshd.env);
  const { code, not_searched } = await found(
    box,
    "needle",
    "--board",
    box.write("b.json", JSON.stringify({ machines })),
  );
  assert.equal(code, 2);
  assert.deepEqual(not_searched.map(({ reason }) => reason), [
    "its grep or xargs failed",
    'there is no runs folder "/nowhere"',
  ]);
});
