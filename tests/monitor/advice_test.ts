import assert from "node:assert/strict";
import { commandsFromAfar, commandsWithFiles } from "../../src/monitor/advice.ts";

Deno.test("a command worded for another machine names that machine and its board", () => {
  const from = (command: string) => commandsFromAfar(`\`agent-stream ${command}\``, { name: "m", boardFile: "/my b" });
  for (
    const [there, here] of [
      ["fleet up", "fleet up m: --board-file '/my b'"],
      ["fleet restart docs", "fleet restart m:docs --board-file '/my b'"],
      ["queue resume --budget USD", "queue resume --budget USD --on m --board '/my b'"],
      ["stop docs", "stop m:docs --board '/my b'"],
      ["explain /runs/1", "explain m:/runs/1 --board '/my b'"],
      ["list", "list --board '/my b'"],
      ["stop m:docs", "stop m:docs"],
      ["help fleet", "help fleet"],
    ]
  ) assert.equal(from(there), `\`agent-stream ${here}\``);
});

Deno.test("a command repeats the files and the name that its reader chose", () => {
  const chosen = { boardFile: "/my b", roster: "r.json", machine: "me" };
  for (
    const [plain, full] of [
      ["setup a b --timer", "setup a b --timer --board '/my b'"],
      ["fleet restart --outdated a:", "fleet restart --outdated a: --board-file '/my b' --roster r.json"],
      ["fleet service --install", "fleet service --install --machine me --roster r.json"],
      ["fleet up --board", "fleet up --board --board-file '/my b' --roster r.json"],
      ["hook install", "hook install"],
    ]
  ) assert.equal(commandsWithFiles(`\`agent-stream ${plain}\``, chosen), `\`agent-stream ${full}\``);
});
