// Holds the adapter's tables to the types that Claude's SDK publishes, so that a new release cannot add a kind unseen.
import assert from "node:assert/strict";
import { join } from "node:path";
import { EVENT_TYPES, RESULT_SUBTYPES, SYSTEM_SUBTYPES, TERMINAL_REASONS } from "../../src/agents/claude/catalogue.ts";
import { PINNED, typesFolder } from "./pinned.ts";

const read = (file) =>
  Deno.readTextFileSync(join(typesFolder("claude"), "node_modules/@anthropic-ai/claude-agent-sdk", file));
const types = read("sdk.d.ts").replace(/\/\*\*.*?\*\//gs, "");

function definition(name) {
  const found = new RegExp(`declare type ${name} = (\\{.*?\\n\\}|[^;]*);`, "s").exec(types);
  assert.ok(found, `the SDK no longer declares ${name}`);
  return found[1];
}

/** The object types that a union comes down to. */
function members(name) {
  const body = definition(name);
  return body.startsWith("{") ? [body] : body.split("|").flatMap((each) => members(each.trim().split(".").at(-1)));
}

function literals(union) {
  const words = [...union.matchAll(/'([^']+)'/g)].map(([, word]) => word);
  assert.ok(words.length > 0, `not a union of words: ${union}`);
  return words;
}

const field = (body, name) => literals(new RegExp(`^ {4}${name}: ([^;]+);`, "m").exec(body)?.[1] ?? body.slice(0, 1));
const events = members("StdoutMessage");
const subtypesOf = (type) =>
  events.filter((each) => field(each, "type").includes(type)).flatMap((each) => field(each, "subtype"));

Deno.test("the SDK's types are those of the pinned Claude Code", () => {
  assert.equal(JSON.parse(read("package.json")).claudeCodeVersion, PINNED.claude.package.split("@").at(-1));
});

for (
  const [what, published, classified, known] of [
    ["event type", events.flatMap((each) => field(each, "type")), EVENT_TYPES, "keep_alive"],
    ["system subtype", subtypesOf("system"), SYSTEM_SUBTYPES, "task_notification"],
    ["result subtype", subtypesOf("result"), RESULT_SUBTYPES, "error_max_turns"],
    ["terminal reason", literals(definition("TerminalReason")), TERMINAL_REASONS, "hook_stopped"],
  ]
) {
  Deno.test(`every ${what} that Claude publishes is classified`, () => {
    assert.ok(published.includes(known), "the types were not read properly");
    assert.deepEqual(published.filter((each) => !classified.has(each)), [], "add these to claude/catalogue.ts");
  });
}
