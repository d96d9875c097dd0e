/** A run view on a real record, behind a machine that counts its reads and can be slow or down. */
import assert from "node:assert/strict";
import type { RunEntry } from "../../../../src/monitor/entry.ts";
import { LocalMachine } from "../../../../src/monitor/local-machine.ts";
import type { Machine } from "../../../../src/monitor/machine.ts";
import { readSnapshot } from "../../../../src/monitor/record-snapshot.ts";
import { displayWidth } from "../../../../src/base/text/width.ts";
import { baseLook } from "../../../../src/ui/theme/look.ts";
import { RunView } from "../../../../src/ui/watch/run/run-view.ts";
import { stripStyles } from "../../../../src/ui/watch/run/wrap-lines.ts";

export const NOW = Date.parse("2026-01-01T00:03:12Z");
const plainLook = baseLook({ depth: "16", unicode: true, isTerminal: true });

export function numbered(from: number, to: number): string {
  return Array.from({ length: to - from + 1 }, (_, at) => `line ${from + at}.\n`).join("");
}

export function openRun(display: string, state: object = {}, overrides: Partial<RunEntry> = {}, look = plainLook) {
  const dir = Deno.makeTempDirSync();
  const path = `${dir}/display.txt`;
  const json = JSON.stringify({
    schema: "agent-stream/state/1",
    status: "running",
    agent: "claude",
    task: "Mend the parser",
    started_at: "2026-01-01T00:00:00Z",
    project: { name: "shop", branch: "main" },
    ...state,
  });
  Deno.writeTextFileSync(path, display);
  Deno.writeTextFileSync(`${dir}/state.json`, json);
  const local = new LocalMachine([dir]);
  const link = { bytes: 0, largest: 0, active: 0, mostActive: 0, gate: () => Promise.resolve() };
  const machine: Machine = {
    name: null,
    remote: null,
    roots: [dir],
    pollMs: 40,
    poll: () => local.poll(),
    close: () => local.close(),
    async read(...request) {
      link.mostActive = Math.max(link.mostActive, ++link.active);
      await link.gate().finally(() => link.active--);
      const part = await local.read(...request);
      link.bytes += part?.bytes.length ?? 0;
      if (request[1] === "display") link.largest = Math.max(link.largest, request[3]);
      return part;
    },
  };
  const snapshot = readSnapshot(dir, { text: json }, NOW, false);
  assert.ok(snapshot.file.state, JSON.stringify(snapshot.file));
  const entry: RunEntry = {
    key: dir,
    kind: "run",
    machine,
    id: "run-1",
    name: null,
    health: "working",
    reason: "It printed just now.",
    since: NOW,
    changed: NOW,
    clockOffset: 0,
    open: true,
    needsPerson: false,
    state: snapshot.file.state,
    snapshot,
    ...overrides,
  };
  const view = new RunView(entry, { look, home: null }, () => {});
  const size = { width: 80, height: 24 };
  const clock = { now: NOW };
  const rows = () => {
    const drawn = view.view(size.width, size.height, clock.now);
    assert.equal(drawn.length, size.height);
    for (const row of drawn) {
      assert.ok(displayWidth(row) <= size.width, row);
      assert.doesNotMatch(stripStyles(row), /[\x00-\x1f\x7f-\x9f\u202e]/);
    }
    return drawn;
  };
  const text = () => rows().map(stripStyles).join("\n");
  return {
    view,
    path,
    link,
    size,
    clock,
    machine,
    rows,
    text,
    append: (more: string | Uint8Array) =>
      Deno.writeFileSync(path, typeof more === "string" ? new TextEncoder().encode(more) : more, { append: true }),
    press: (...keys: string[]) => keys.map((key) => view.key(key)),
    async shows(wanted: RegExp) {
      const deadline = Date.now() + 30_000;
      while (!wanted.test(text())) {
        assert.ok(Date.now() < deadline, `${wanted} never appeared in:\n${text()}`);
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
    },
    [Symbol.dispose]() {
      view.close();
      Deno.removeSync(dir, { recursive: true });
    },
  };
}
