import assert from "node:assert/strict";
import { linux } from "../../../src/base/system/linux.ts";
import { macos } from "../../../src/base/system/macos.ts";
import { parsePs } from "../../../src/base/system/ps-table.ts";

const [procTable, psTable] = [linux.processes, macos().processes];

Deno.test("ps and /proc agree about a process, alive and gone", { ignore: Deno.build.os !== "linux" }, async () => {
  const child = new Deno.Command("sleep", { args: ["60"], detached: true }).spawn();
  try {
    for (const table of [psTable, procTable]) {
      const { pid, parent, group, started } = table.get(child.pid)!;
      assert.deepEqual([pid, parent, group], [child.pid, Deno.pid, child.pid]);
      assert.equal(table.all().find((each) => each.pid === pid)?.started, started);
    }
  } finally {
    child.kill();
    await child.status;
  }
  assert.deepEqual([psTable.get(child.pid), procTable.get(child.pid)], [null, null]);
});

Deno.test("CPU times are read in the macOS and the Linux form, and zombies are left out", () => {
  const rows = ["7 1 7 Ss 1:02.50", "8 1 8 R 1-00:00:01", "9 1 9 Z+ 0:00.00"];
  const found = parsePs(rows.map((row) => `  ${row} Mon Jan  5 10:00:00 2026\n`).join(""));
  assert.deepEqual(found.map(({ pid, cpuMs }) => [pid, cpuMs]), [[7, 62_500], [8, 86_401_000]]);
});
