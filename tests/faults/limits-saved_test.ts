// Streams and files as editors, shells and Windows save them.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { taskFrom } from "../../src/ui/cli/task.ts";
import { readUserJson } from "../../src/base/user-files/read.ts";
import { readHeader } from "../../src/store/record/header-file.ts";
import { sandbox } from "../support/cli.ts";
import { allRecordings } from "../support/recordings.ts";
import { bytesOf, cutUp, replay } from "../support/replay.ts";

const utf16 = (text: string) => new Uint8Array(Buffer.from(text, "utf16le"));
const bigEndian = (text: string) => new Uint8Array(Buffer.from(text, "utf16le").swap16());
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const powerShell = (text: string) => utf16(`\ufeff${crlf(text)}`);

const SAVED: Record<string, (text: string) => Uint8Array> = {
  "byte order mark": (text) => bytesOf(`\ufeff${text}`),
  "CRLF": (text) => bytesOf(crlf(text)),
  "PowerShell": powerShell,
  "UTF-16BE": (text) => bigEndian(`\ufeff${text}`),
  "UTF-16LE with no mark": utf16,
  "UTF-16BE with no mark": bigEndian,
  "no final newline": (text) => bytesOf(text.trimEnd()),
};

const eventsOf = (text: string) => text.trim().split("\n").map((line) => JSON.parse(line));
const LAID_OUT: Record<string, (text: string) => string> = {
  "as written": (text) => text,
  "blank lines": (text) => text.replaceAll("\n", "\n\n \n"),
  "pretty events": (text) => eventsOf(text).map((event) => `${JSON.stringify(event, null, 2)}\n`).join(""),
  "one pretty array": (text) => `${JSON.stringify(eventsOf(text), null, "\t")}\n`,
};

const SAMPLES = new Map(
  allRecordings().filter(({ format, stdout }) => {
    const { renderer, state } = replay(format, [stdout]);
    return format !== "text" && stdout.length < 20_000 && renderer.skipped === 0 && state.result?.kind === "success";
  }).map(({ format, stdout }) => [format, new TextDecoder().decode(stdout)]),
);

Deno.test("a stream gives the same lines however it is laid out and saved, named or detected", () => {
  assert.equal(SAMPLES.size, 9);
  for (const [format, text] of SAMPLES) {
    const { display } = replay(format, [bytesOf(text)]);
    for (const [layout, layOut] of Object.entries(LAID_OUT)) {
      for (const [way, save] of Object.entries(SAVED)) {
        for (const given of [format, "auto"]) {
          const seen = replay(given, cutUp(save(layOut(text)), [1001])).display;
          assert.equal(seen, display, `${format} as ${given}, ${layout}, ${way}`);
        }
      }
    }
  }
});

Deno.test("a config, a header and a task read the same however they are saved", async () => {
  await using box = sandbox();
  for (const [way, save] of Object.entries(SAVED)) {
    const path = box.write("header.json", save('{\n  "task": "fix the café"\n}\n'));
    assert.deepEqual(readUserJson(path), { task: "fix the café" }, way);
    assert.equal(readHeader(box.dir).task, "fix the café", way);
    assert.equal(await taskFrom({ "task-file": box.write("task", save("fix the café\n")) }), "fix the café", way);
  }
});

Deno.test("render, present and run read what PowerShell saved", async () => {
  await using box = sandbox();
  const text = SAMPLES.get("claude-json")!;
  const { display } = replay("claude-json", [bytesOf(text)]);
  const saved = box.write("events", powerShell(text));
  const [rendered, presented, plain, run] = await Promise.all([
    box.run(["render"], { stdin: powerShell(text) }),
    box.run(["present"], { stdin: powerShell(display) }),
    box.run(["present"], { stdin: display }),
    box.run(["run", "--id", "r", "--format", "claude-json", "--", "cat", saved]),
  ]);
  assert.equal(rendered.stdout, display);
  assert.equal(presented.stdout, plain.stdout);
  assert.equal(run.code, 0, run.stderr);
  assert.ok(box.read(box.record("r", "display.txt")).startsWith(display));
  assert.deepEqual(Deno.readFileSync(box.record("r", "events.jsonl")), powerShell(text));
});

Deno.test("a caller's header that is not JSON is named in a warning, and the run goes on", async () => {
  await using box = sandbox();
  box.write("r/header.json", '{"task": "fix it",}');
  const { code } = await box.run(["run", "--dir", "r", "--format", "text", "--", "true"]);
  assert.equal(code, 0);
  assert.match(box.read("r/display.txt"), /^\[warn\] header\.json is not a JSON object/m);
});
