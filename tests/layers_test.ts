// The table of layers in docs/architecture.md is the rule, and this holds the source to it.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join, normalize } from "node:path";

const ROOT = join(import.meta.dirname!, "..");
const layers = Deno.readTextFileSync(join(ROOT, "docs/architecture.md")).split("## Layers")[1].split("\n## ")[0];
const ORDER = [...layers.matchAll(/^\|[^|]*\| `([a-z]+)\/` +\|/gm)].map(([, folder]) => folder);

const imports = new Map(
  readdirSync(join(ROOT, "src"), { recursive: true }).filter((file) => /\/.*\.ts$/.test(file)).map((file) => {
    const found = Deno.readTextFileSync(join(ROOT, "src", file)).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g);
    return [file, [...found].map(([, target]) => normalize(join(dirname(file), target)))];
  }),
);

Deno.test("every folder is in the table, and imports point only up it", () => {
  const rank = (file) => ORDER.indexOf(file.split("/")[0]);
  assert.deepEqual([...new Set([...imports.keys()].map((file) => file.split("/")[0]))].sort(), ORDER.toSorted());
  const downward = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => rank(target) > rank(file)).map((target) => `${file} imports ${target}`)
  );
  assert.deepEqual(downward, []);
});

Deno.test("no files import each other in a circle", () => {
  const cleared = new Set();
  const visit = (file, path) => {
    assert.ok(!path.includes(file), [...path.slice(path.indexOf(file)), file].join(" -> "));
    if (!cleared.has(file)) { for (const target of imports.get(file) ?? []) visit(target, [...path, file]); }
    cleared.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
});
