// The layers of docs/architecture.md, as data.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { AGENTS } from "../src/agents/registry.ts";

const MAY_IMPORT = {
  base: [],
  model: ["base"],
  agents: ["base", "model"],
  store: ["base", "model"],
  recorder: ["base", "model", "agents", "store"],
  monitor: ["base", "model", "store"],
  actions: ["base", "model", "agents", "store", "recorder", "monitor"],
  ui: ["base", "model", "agents", "store", "recorder", "monitor", "actions"],
};
/** Inside `ui/`, a folder imports only those with a lower number. */
const UI_ORDER = { theme: 0, cards: 1, pane: 2, watch: 2, web: 3, cli: 4 };
/** The parts of `base/` that do no I/O, and so are all that `model/` may use. */
const PURE_BASE = /^base\/(json|text)\//;

const SRC = join(import.meta.dirname!, "../src");
const sources = new Map(
  readdirSync(SRC, { recursive: true }).filter((file) => /\/.*\.tsx?$/.test(file))
    .map((file) => [file, Deno.readTextFileSync(join(SRC, file))]),
);
const imports = [...sources].flatMap(([file, text]) =>
  [...text.matchAll(/(import type [^;]*? )?(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
    .map(([, typeOnly, target]) => ({ file, target: normalize(join(dirname(file), target)), typeOnly }))
);
const folder = (file, depth = 0) => file.split("/")[depth];
const describe = ({ file, target }) => `${file} imports ${target}`;
const filesWith = (pattern, isMeant) =>
  [...sources].filter(([file, text]) => isMeant(file) && pattern.test(text)).map(([file]) => file);

Deno.test("src has the eight folders, and each imports only those below it", () => {
  assert.deepEqual(new Set([...sources.keys()].map((file) => folder(file))), new Set(Object.keys(MAY_IMPORT)));
  const allowed = ({ file, target }) => [folder(file), ...MAY_IMPORT[folder(file)]].includes(folder(target));
  assert.deepEqual(imports.filter((each) => !allowed(each)).map(describe), []);
});

Deno.test("the folders of ui keep their order", () => {
  const inside = imports.filter(({ file, target }) => folder(file) === "ui" && folder(target) === "ui");
  const allowed = ({ file, target }) =>
    folder(file, 1) === folder(target, 1) || UI_ORDER[folder(target, 1)] < UI_ORDER[folder(file, 1)];
  assert.deepEqual(inside.filter((each) => !allowed(each)).map(describe), []);
});

Deno.test("model does no I/O, and reads no clock", () => {
  const impure = imports.filter(({ file, target, typeOnly }) =>
    (folder(file) === "model" || PURE_BASE.test(file)) && !typeOnly && folder(target) !== "model" &&
    !PURE_BASE.test(target)
  );
  assert.deepEqual(impure.map(describe), []);
  const effects = /\bDeno\.|"node:|\bfetch\(|\bDate\.now\b|\bperformance\.|\bset(Timeout|Interval)\(|\bconsole\./;
  assert.deepEqual(filesWith(effects, (file) => folder(file) === "model" || PURE_BASE.test(file)), []);
});

Deno.test("no files import each other in a circle", () => {
  const targets = Map.groupBy(imports, ({ file }) => file);
  const cleared = new Set();
  const visit = (file, path) => {
    assert.ok(!path.includes(file), [...path.slice(path.indexOf(file)), file].join(" -> "));
    if (!cleared.has(file)) { for (const { target } of targets.get(file) ?? []) visit(target, [...path, file]); }
    cleared.add(file);
  };
  for (const file of sources.keys()) visit(file, []);
});

Deno.test("only agents/ knows an agent by its name", () => {
  const name = `"(?:${[...AGENTS.map(({ name }) => name), "demo"].join("|")})"`;
  const compared = new RegExp(`[=!]== ${name}|case ${name}|${name}[^\\n]*\\]\\.includes|[aA]gent\\(${name}`);
  assert.deepEqual(filesWith(compared, (file) => folder(file) !== "agents"), []);
});

Deno.test("only store/ builds a path inside the home folder", () => {
  assert.deepEqual(filesWith(/\$\{homeFolder\(\)\}\//, (file) => folder(file) !== "store"), []);
});

Deno.test("only base/system/ knows which system this is", () => {
  // The plugin runs inside OpenCode, where it can import nothing of ours.
  const isMeant = (file) => !file.startsWith("base/system/") && file !== "agents/opencode/plugin.ts";
  assert.deepEqual(filesWith(/Deno\.build\.os|\/proc\//, isMeant), []);
});
