import assert from "node:assert/strict";
import { join } from "node:path";
import { typesFolder } from "./pinned.ts";
import { declaration, namesIn, unclassified } from "./published-events.ts";

const source = Deno.readTextFileSync(join(typesFolder("codex"), "node_modules/@openai/codex-sdk/dist/index.d.ts"));
const kindsOf = (union: string) =>
  namesIn(declaration(source, union), /(\w+)/g).flatMap((member) =>
    namesIn(declaration(source, member), /^ {4}type: "(.+)"/gm)
  );
const completed = (item: object) => [{ type: "item.completed", item }];

Deno.test("catalogue: every event, item and status in Codex's SDK is classified", () => {
  assert.deepEqual(
    unclassified("codex-json", kindsOf("ThreadEvent"), (type) => [{ type: "turn.started" }, { type }]),
    [],
  );
  assert.deepEqual(unclassified("codex-json", kindsOf("ThreadItem"), (type) => completed({ type })), []);
  const statuses = namesIn(source, /^type (\w+Status) =/gm).flatMap((name) => namesIn(declaration(source, name)));
  assert.deepEqual(unclassified("codex-json", statuses, (status) => completed({ type: "file_change", status })), []);
});
