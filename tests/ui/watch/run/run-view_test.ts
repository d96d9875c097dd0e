import assert from "node:assert/strict";
import { screenOf } from "../../../support/terminal.ts";
import { numbered, openRun } from "./open-run.ts";

const HOSTILE = "\x1b[2J\x1b]0;owned\x07\u202e\r\x9b";
const firstLine = (text: string) => Number(/line (\d+)\./.exec(text)![1]);

for (const width of [20, 40, 80, 200]) {
  Deno.test(`wide and hostile text stays inside ${width} columns at any height`, async () => {
    const wild = `修复解析器 🚀 ${HOSTILE}\tand more `.repeat(4);
    using run = openRun(`[tool] Bash ${wild}\n[done] Bash\n${wild}\nthe end`, {
      task: wild,
      model: wild,
      project: { name: wild, branch: wild },
      todos: [{ n: 1, text: wild, status: "active" }],
    }, { name: wild, health: "blocked", needsPerson: true, reason: "Asks to run rm." });
    Object.assign(run.size, { width, height: 40 });
    await run.shows(/the end/);
    using screen = await screenOf(run.rows().join("\n"), width, 40);
    assert.equal(screen.wrappedRows(), 0);
    assert.match(screen.visible()[0]!, /blocked/);
    assert.equal(screen.visible()[1], "Asks to run rm.");
    assert.doesNotMatch(run.text(), /owned/);
    if (width < 200) assert.match(run.text(), /┌─ · Bash.*\n│ /);
    for (run.size.height = 1; run.size.height < 16; run.size.height++) assert.match(run.text(), /blocked/);
  });
}

Deno.test("the header has the figures, and the plan of an ended run keeps its words", async () => {
  const todos = Array.from({ length: 9 }, (_, at) => ({
    n: at + 1,
    text: `item ${at + 1}`,
    status: at < 5 ? "done" : "pending",
  }));
  using run = openRun("", {
    status: "ended",
    elapsed_s: 75,
    outcome: { kind: "failed", exit: 3 },
    counts: { tokens: 12_400 },
    usage: { cost_usd: 1.2 },
    todos,
  }, { health: "failed", open: false });
  await run.shows(/6 more.*\n✓ 5 item 5\n· 6 item 6\n· 7 item 7\n/);
  assert.match(run.text(), /12\.4k tokens · \$1\.20[^]*No output\.[^]*failed · exit 3 · 1m15s/);
  run.press("p");
  assert.doesNotMatch(run.text(), /item 6/);
});

Deno.test("it follows new text, half-written or not, until the user scrolls up", async () => {
  using run = openRun(`${numbered(1, 100)}[think]\npondering\n[say]\n`);
  const bytes = new TextEncoder().encode("half 字");
  run.append(bytes.subarray(0, -1));
  await run.shows(/half *\n/);
  run.append(bytes.subarray(-1));
  await run.shows(/half 字/);
  using screen = await screenOf(run.rows().join("\n"));
  assert.deepEqual([screen.styleOf("pondering").dim, screen.styleOf("half").dim], [true, false]);
  const top = firstLine(run.text());
  run.press("wheelup", "k");
  run.append(`\n${numbered(101, 900)}`);
  await run.shows(/\n\d%/);
  assert.equal(firstLine(run.text()), top - 4);
  Object.assign(run.size, { width: 20, height: 12 });
  assert.equal(firstLine(run.text()), top - 4);
  run.press("G");
  await run.shows(/line 900\.[^]*following/);
});

Deno.test("paging crosses many windows in both directions and skips no line", async () => {
  using run = openRun(numbered(1, 4000).replaceAll(".", `. ${"x".repeat(150)}`));
  Object.assign(run.size, { width: 200, height: 107 });
  await run.shows(/line 4000\./);
  for (const [key, step] of [["pageup", -99], ["pagedown", 99]] as const) {
    for (let page = 0; page < 39; page++) {
      const top = firstLine(run.text());
      run.press(key);
      await new Promise((resolve) => setTimeout(resolve));
      assert.equal(firstLine(run.text()), top + step);
    }
  }
  assert.match(run.text(), /following/);
});

Deno.test("a 200 MB display that is mostly one line is read only where it is shown", async () => {
  using run = openRun("");
  Deno.writeTextFileSync(run.path, numbered(1, 50));
  Deno.truncateSync(run.path, 200e6);
  run.append(`${"字".repeat(200_000)}\nthe end\n`);
  await run.shows(/字\nthe end/);
  run.press("pageup", "pageup");
  assert.doesNotMatch(run.text(), /\ufffd/);
  run.press("g");
  await run.shows(/line 1\./);
  assert.ok(run.link.bytes < 700_000, `${run.link.bytes} bytes`);
});

Deno.test("search finds matches anywhere, lights them and wraps around", async () => {
  using run = openRun(`first Needle (q)\n${numbered(1, 200_000)}second needle (q)\n${numbered(1, 30_000)}`);
  await run.shows(/line 30000\./);
  assert.ok(run.press("/", ..."needle (q", "enter").every((answer) => answer === "handled"));
  await run.shows(/second needle/);
  assert.ok(run.rows().includes("second \x1b[7mneedle (q\x1b[0m)"));
  run.press("N");
  await run.shows(/first Needle/);
  run.press("N");
  await run.shows(/second needle[^]*wrapped around/);
  run.press("/", ..."absent", "enter");
  await run.shows(/no match/);
  assert.deepEqual(run.press("escape", "escape"), ["handled", "back"]);
  assert.deepEqual(new Set(run.press("q", "?", "e", "ctrl+c", "z")), new Set(["unhandled"]));
  assert.ok(run.link.largest <= 1024 * 1024);
  assert.equal(run.link.mostActive, 1);
});

Deno.test("a shrunken display restarts; a silent machine or a gone record keeps what was read", async () => {
  using run = openRun(numbered(1, 100));
  await run.shows(/line 100\./);
  run.press("g");
  Deno.writeTextFileSync(run.path, "afresh\n");
  await run.shows(/afresh[^]*following/);
  run.link.gate = () => Promise.reject(new Error(`timed out${HOSTILE}`));
  await run.shows(/afresh[^]*cannot read the output: timed out/);
  run.link.gate = () => Promise.resolve();
  run.append("back again\n");
  await run.shows(/back again/);
  run.view.update(null);
  assert.match(run.text(), /record is gone[^]*back again/);
  assert.doesNotMatch(run.text(), /working|following/);
});

Deno.test("markdown is drawn on request, and nothing in it becomes an escape", async () => {
  using run = openRun([
    "# Title\n\nSome **bold** and [a link](https://example.com) &#27;[2J &#x9b; &#x202e; &amp;\n",
    "- one\n  - two\n- [x] three\n\n| Name | Count |\n|---|--:|\n| 解析器 | 7 |\n\n```\n**kept**\n```\n",
    `[tool] Bash **ls**\nlast`,
  ].join("\n"));
  run.size.height = 40;
  await run.shows(/# Title/);
  run.press("m");
  await run.shows(
    /\nTitle\n\nSome bold and a link \(https:\/\/example.com\).*&\n\n• one\n {2}• two\n• \[✓\] three\n\n/,
  );
  assert.match(run.text(), /解析器 +7\n\n {2}\*\*kept\*\*\n[^]*Bash \*\*ls\*\*/);
  using screen = await screenOf(run.rows().join("\n"), 80, 40);
  assert.ok(screen.styleOf("bold").bold);
  run.size.width = 12;
  assert.match(run.text(), /Count: 7/);
  run.append(`\n${">".repeat(3000)}\n${"*a [".repeat(900)}\n\nsurvived`);
  await run.shows(/survived/);
});
