/** What becomes of output that is still on its way when the worker exits. */
import assert from "node:assert/strict";
import { parseLsofPipes } from "../../src/base/system/macos.ts";
import { sandbox } from "../support/cli.ts";

for (
  const [what, script, log, capture] of [
    ["a filter that starts late is read to its end", "exec > >(sleep 2; cat); seq 2", "1\n2\n", "complete"],
    ["so is a chain of filters", "exec > >(sort -r | (sleep 1; cat)); seq 2", "2\n1\n", "complete"],
    ["so is a filter whose input a daemon holds", "exec > >(sort -r); sleep 60 & seq 2", "2\n1\n", "complete"],
    ["a filter that never finishes has lost output", "exec > >(sleep 60; cat); seq 2", "", "failed"],
    ["a daemon that holds the pipe has lost none", "sleep 60 & seq 2", "1\n2\n", "complete"],
    ["nor has a daemon with a filter of its own", "sleep 60 | cat & seq 2", "1\n2\n", "complete"],
  ]
) {
  Deno.test(what, async () => {
    await using box = sandbox();
    await box.run(["run", "--id", "a", "--format", "text", "--", "bash", "-c", script]);
    const { outcome } = JSON.parse(box.read(box.record("a", "state.json")));
    assert.deepEqual([box.read(box.record("a", "log.txt")), outcome.capture], [log, capture]);
  });
}

Deno.test("both ends of a pipe get one name from lsof", () => {
  const pipes = parseLsofPipes("p7\nfcwd\ntDIR\nn/\nf9\ntPIPE\nd0xa\nn->0xb\np8\nf1\ntPIPE\nd0xb\nn->0xa\n");
  assert.deepEqual(pipes, new Map([[7, new Map([["9", "0xa,0xb"]])], [8, new Map([["1", "0xa,0xb"]])]]));
});
