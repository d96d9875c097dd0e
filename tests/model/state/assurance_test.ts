import assert from "node:assert/strict";
import { judgeAssurance } from "../../../src/model/state/assurance.ts";
import { parseState } from "../../../src/model/state/parse-state.ts";
import { allRecordings } from "../../support/recordings.ts";
import { replay, stateOf } from "../../support/replay.ts";

const ended = (...lines) => stateOf([...lines, "[run] result success", "[end] success exit 0", ""].join("\n"));
const fails = (command, error = "Exit code 1 2 failed") => [`[tool] Bash ${command}`, `[error] Bash: ${error}`];
const passes = (command) => [`[tool] Bash ${command}`, "[done] Bash"];

Deno.test("a failed command is a doubt until a later one that does more than look succeeds", () => {
  for (
    const lines of [
      fails("npm test"),
      fails("npm test", "Exit code 1"),
      fails("./test.sh", "exit 126: Permission denied"),
      fails("cd a && pytest 2>&1 | tail -5"),
      [...fails("npm test"), ...passes("git status; ls"), "[tool] Edit a", "[done] Edit"],
      [...fails("npm test"), "[tool] setup x", "[done] setup"],
    ]
  ) assert.deepEqual(ended(...lines).doubts, ["last-command-failed"], lines.join());
  for (
    const lines of [
      [...fails("npm test"), ...passes("npm test | tail")],
      fails("grep -rn 'a|b; c' src", "Exit code 1"),
      fails("cd src && LC_ALL=C rg TODO", "exit 1"),
      fails("npm test 2>&1 | grep FAIL", "Exit code 1"),
      fails("git diff --exit-code", "exit 1: +new"),
      fails("ls gone", "exit 2: No such file"),
      fails("rm x", "rm needs approval"),
      ["[tool] Read a", "[error] Read: no such file"],
      ["[tool] verify make", "[error] verify: exited with 1"],
      [...fails("npm test"), "[fact] attempt=2"],
    ]
  ) assert.deepEqual(ended(...lines).doubts, [], lines.join());
});

Deno.test("a denial counts once, at once, and over all tries", () => {
  const denied = ["[tool] Bash rm x", "[asked] r1", "[answered] r1 deny", "[error] Bash: not now"];
  assert.equal(stateOf(`${denied.join("\n")}\n`).counts.denials, 1);
  const verdict = "[run] result success (1 denied)";
  assert.deepEqual(ended(...denied, verdict).doubts, ["denied"]);
  assert.equal(ended(...denied, verdict, "[fact] attempt=2", verdict).counts.denials, 2);
});

Deno.test("a success is checked, stale, claimed or doubted, and nothing else is", () => {
  const checked = ended(...fails("make"), "[fact] verification=passed command=make exit=0 tree=a");
  assert.deepEqual(["a", "b", null].map((tree) => judgeAssurance(checked, tree)), ["checked", "stale", "checked"]);
  assert.deepEqual([ended(), ended(...fails("make"))].map((state) => judgeAssurance(state)), ["claimed", "doubted"]);
  const failed = stateOf(`${fails("make").join("\n")}\n[end] failed exit 1\n`);
  assert.deepEqual([judgeAssurance(failed), failed.doubts], [null, []]);
});

Deno.test("a state of 0.1.0 gains the doubts that it holds the facts for", () => {
  const { doubts: _, turn_end: __, ...old } = ended("[warn] the record is incomplete: disk full");
  const result = { subtype: "success", kind: "success", detail: "success (5ms, 1 turns, 2 denied)" };
  assert.deepEqual(parseState(JSON.stringify({ ...old, result })).state.doubts, ["denied", "incomplete-record"]);
});

Deno.test("of the recorded successes, only these are doubted or compacted", () => {
  const found = {};
  for (const { name, format, stdout } of allRecordings()) {
    const { display, state } = replay(format, [stdout]);
    if (state.result?.kind !== "success") continue;
    const { doubts, counts } = stateOf(`${display}[end] success exit 0\n`);
    for (const key of [...doubts, ...counts.compactions ? ["compacted"] : []]) (found[key] ??= []).push(name);
  }
  assert.deepEqual(found, {
    "work-cut-off": ["claude/background-shell-long", "claude/command-killed"],
    "compacted": ["claude/compaction", "claude/compaction-manual", "claude-acp/compaction", "pi/compaction"],
    "denied": [
      "claude/stdio-deny",
      "claude/stdio-stdin-closed",
      "claude/tool-errors",
      "claude-acp/auto-mode",
      "claude-acp/permission-deny",
      "claude-acp/tool-errors",
      "claude-acp/v1-permission-deny",
      "copilot/denied",
      "cursor/failing-denied.composed",
      "gemini/denied",
      "opencode/tool-errors",
    ],
    "last-command-failed": [
      "claude/tool-errors",
      "claude-acp/tool-errors",
      "codex/failing",
      "codex-acp/failing",
      "copilot/failing",
      "copilot-acp/failing",
      "cursor/failing-denied.composed",
      "opencode/tool-errors",
      "pi/tool-errors",
    ],
  });
});
