import assert from "node:assert/strict";
import type { RunEntry } from "../../../src/monitor/entry.ts";
import type { LoggedRequest } from "../../../src/model/state/requests.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { ARMING_MS, Dialog } from "../../../src/ui/watch/steer/dialog.ts";
import { isAvailable } from "../../../src/actions/available-actions.ts";
import { requestRows } from "../../../src/ui/watch/steer/request-rows.ts";
import { context } from "../cards/samples.ts";
import { entry, watching } from "./fleet.ts";

function blocked(id = "r1"): RunEntry {
  const run = entry("ledger", "blocked");
  return { ...run, state: { ...run.state!, requests: [{ id, kind: "permission", text: "Bash", since: "" }] } };
}

function asked(detail: string, kind: LoggedRequest["kind"] = "permission"): LoggedRequest {
  return { id: "r1", kind, detail, asked_ms: 0, closed_ms: null, how: null };
}

function opened(request: LoggedRequest, width = 80) {
  const dialog = new Dialog(blocked(), "answer");
  dialog.show(request);
  let now = 0;
  const text = () => dialog.view(context({ width }), 24, now).join("\n");
  text();
  const press = (key: string, { after = ARMING_MS, alone = true } = {}) => {
    const order = dialog.key({ key, alone, now: now += after });
    text();
    return order;
  };
  return { dialog, text, press };
}

const order = (answer: object) => ({ kind: "answer", id: "r1", answer });

Deno.test("only a key that comes alone, after a pause, acts, and only once", () => {
  const { press, text } = opened(asked("Bash make"));
  assert.equal(press("y", { after: 100 }), null);
  assert.match(text(), /typed ahead/);
  assert.equal(press("y", { alone: false }), null);
  for (const key of "actually no") assert.equal(press(key, { after: 200 }), null);
  assert.deepEqual(press("y"), order({ how: "allow" }));
  assert.equal(press("y"), null);
});

Deno.test("a dialog whose request has given way to another sends nothing", () => {
  const { dialog, press, text } = opened(asked("Bash make"));
  dialog.update(blocked("r2"));
  assert.equal(press("y"), null);
  assert.match(text(), /Bash make[^]*r1 is no longer open/);
});

Deno.test("a long request is allowed only after its end has been on screen", () => {
  const { press, text } = opened(asked(`${"echo\n".repeat(50)}rm -r build`));
  assert.equal(press("y"), null);
  assert.match(text(), /more rows[^]*Scroll to its end/);
  press("G");
  assert.match(text(), /rm -r build/);
  assert.deepEqual(press("y"), order({ how: "allow" }));
});

Deno.test("a question takes typed words or a denial, and a pasted newline sends nothing", () => {
  for (const denies of [false, true]) {
    const { press } = opened(asked("Which one?", "input"));
    assert.equal(press("enter"), null);
    for (const key of ["n", "o", "enter", "q"]) assert.equal(press(key, { alone: false }), null);
    if (denies) press("tab");
    assert.deepEqual(press("enter"), order(denies ? { how: "deny", message: "no q" } : { how: "reply", text: "no q" }));
  }
});

Deno.test("every character of a request and every key is shown at any width", () => {
  const detail = `  indented   ${"漢字🙂 word ".repeat(30)}${"x".repeat(3000)}`;
  for (const width of [20, 40, 80, 200]) {
    const rows = requestRows(asked(detail), context({ width }));
    assert.equal(rows.map((row) => row.slice(2)).join(""), detail);
    assert.ok(rows.every((row) => displayWidth(row) <= width));
    assert.match(opened(asked(detail), width).text(), /y allow\s+n deny\s+m deny with[^]*esc back/);
  }
});

Deno.test("the hints offer answer and stop only where they apply", () => {
  const hintsFor = (run: RunEntry) => {
    const watcher = watching();
    watcher.poll([run]);
    return watcher.text().split("\n").at(-1)!.match(/\b[AX] \w+/g);
  };
  assert.deepEqual(hintsFor(blocked()), ["A answer", "X stop"]);
  assert.deepEqual(hintsFor(entry("a", "working")), ["X stop"]);
  assert.equal(hintsFor(entry("a", "failed")), null);
  assert.equal(hintsFor({ ...blocked(), health: "offline" }), null);
});

Deno.test("a row with no record is shown like a run, and cannot be opened, answered or stopped", () => {
  const seat = {
    ...entry("nightly", "crashed"),
    kind: "seat",
    id: null,
    state: null,
    snapshot: null,
  } as unknown as RunEntry;
  for (const width of [40, 120]) {
    const watcher = watching(width);
    watcher.poll([seat]);
    assert.match(watcher.text(), /1 crashed[^]*✗ crashed .*nightly[^]*It is crashed/);
    watcher.press("enter");
    assert.equal(watcher.opened(), null);
  }
  assert.ok(!isAvailable(seat, "answer") && !isAvailable(seat, "stop"));
});
