import assert from "node:assert/strict";
import { join } from "node:path";
import { installFolder } from "./pinned.ts";
import { declaration, namesIn, unclassified } from "./published-events.ts";

const published = (file: string, name: string) =>
  declaration(Deno.readTextFileSync(join(installFolder("pi"), "node_modules/@earendil-works", file)), name);
const KIND = /^ {4}type: "(.+)"/gm;

Deno.test("catalogue: every event in Pi's types is classified", () => {
  const kinds = [
    ...namesIn(published("pi-agent-core/dist/types.d.ts", "AgentEvent"), KIND),
    ...namesIn(published("pi-coding-agent/dist/core/agent-session.d.ts", "AgentSessionEvent"), KIND),
  ];
  assert.deepEqual(unclassified("pi-json", kinds, (type) => [{ type }]), []);
});

Deno.test("catalogue: every stop reason in Pi's types is classified", () => {
  const reasons = namesIn(published("pi-ai/dist/types.d.ts", "StopReason"));
  const ending = (stopReason: string) => [{ type: "message_end", message: { role: "assistant", stopReason } }];
  // A deferred reply is still to be fetched, so it is deliberately left unconfirmed.
  assert.deepEqual(unclassified("pi-json", reasons, ending), ["deferred"]);
});
