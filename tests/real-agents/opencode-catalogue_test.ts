// The lines of `opencode run` are not published, but the parts and errors that they carry are.
import assert from "node:assert/strict";
import { join } from "node:path";
import { renderEvents } from "../support/replay.ts";
import { typesFolder } from "./pinned.ts";
import { declaration, namesIn, unclassified } from "./published-events.ts";

const source = Deno.readTextFileSync(
  join(typesFolder("opencode"), "node_modules/@opencode-ai/sdk/dist/v2/gen/types.gen.d.ts"),
);
const tagsOf = (union: string, key: string) =>
  namesIn(union, /(\w+)/g).flatMap((member) =>
    namesIn(declaration(source, member), new RegExp(`^ {4}${key}: "(.+)"`, "gm"))
  );
const NEVER_PRINTED = ["agent", "compaction", "file", "patch", "retry", "snapshot", "subtask"];

Deno.test("catalogue: every part and tool state in OpenCode's SDK is classified", () => {
  const line = (
    part: string,
  ) => [{ type: part === "tool" ? "tool_use" : part.replace("-", "_"), sessionID: "s", part: {} }];
  assert.deepEqual(unclassified("opencode-json", tagsOf(declaration(source, "Part"), "type"), line), NEVER_PRINTED);
  assert.deepEqual(tagsOf(declaration(source, "ToolState"), "status"), ["completed", "error", "pending", "running"]);
});

Deno.test("catalogue: every error in OpenCode's SDK has its verdict", () => {
  const [union] = namesIn(declaration(source, "AssistantMessage"), /^ {4}error\?: (.*);/gm);
  const verdict = (name: string) =>
    renderEvents("opencode-json", [{ type: "error", error: { name } }]).state.result.subtype;
  assert.deepEqual(Object.fromEntries(tagsOf(union!, "name").map((name) => [name, verdict(name)])), {
    APIError: "api_error",
    ContentFilterError: "error",
    ContextOverflowError: "context_overflow",
    MessageAbortedError: "cancelled",
    MessageOutputLengthError: "error",
    ProviderAuthError: "auth",
    StructuredOutputError: "error",
    UnknownError: "error",
  });
});
