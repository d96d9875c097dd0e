// Gemini's package has no declarations, but its bundle keeps the enums whole.
import assert from "node:assert/strict";
import { join } from "node:path";
import { installFolder } from "./pinned.ts";
import { namesIn, unclassified } from "./published-events.ts";

const bundle = join(installFolder("gemini"), "node_modules/@google/gemini-cli/bundle");
const source = [...Deno.readDirSync(bundle)].filter(({ name }) => name.endsWith(".js"))
  .map(({ name }) => Deno.readTextFileSync(join(bundle, name))).join("\n");

Deno.test("catalogue: every event that Gemini streams is classified", () => {
  const kinds = namesIn(source, /JsonStreamEventType\d*\["\w+"\] = "(\w+)"/g);
  assert.deepEqual(unclassified("gemini-json", kinds, (type) => [{ type }]), []);
});

Deno.test("catalogue: every status of Gemini's result is classified", () => {
  const statuses = namesIn(
    source,
    /type: (?:JsonStreamEventType\.RESULT|"result" \/\* RESULT \*\/),\n.*\n\s*status: (.*)/g,
  )
    .flatMap((expression) => namesIn(expression));
  assert.deepEqual(unclassified("gemini-json", statuses, (status) => [{ type: "result", status }]), []);
});
