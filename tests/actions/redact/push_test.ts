import assert from "node:assert/strict";
import { askingMessage } from "../../../src/actions/push/ntfy-message.ts";
import { redactPush } from "../../../src/actions/push/redact-push.ts";
import { seededSecrets } from "../../support/secrets.ts";

const push = {
  ...{ id: "p", headline: "words on far is blocked", reason: "words", health: "blocked", machine: "far", record: null },
  json: JSON.stringify({ id: "r", name: null, reason: "words", needs_person: true, state: { task: "words" } }),
};

Deno.test("a push that cannot be redacted goes with no agent text and no Allow", async () => {
  const record = { dir: "/runs/r", machine: "far", board: "/no/such/board.json" };
  const safe = await redactPush({ ...push, record }, { kind: "permission", detail: "words" });
  const message = askingMessage(safe, "permission", { allow: "a", deny: "d" }, "");
  assert.doesNotMatch(JSON.stringify([safe, message]), /words/);
  assert.deepEqual([message.title, message.actions.map(({ label }) => label)], ["A run on far is blocked", ["Deny"]]);
});

Deno.test("a secret is taken out of a key of the webhook's body, and out of a control sequence in a request", async () => {
  const [{ text, secret }] = seededSecrets(1);
  const json = JSON.stringify({ state: { metrics: { [text]: { value: 1 } } } });
  const safe = await redactPush({ ...push, json }, { kind: "permission", detail: `echo \x1b]0;${text}\x07` });
  assert.ok(!JSON.stringify(safe).includes(secret));
  assert.deepEqual([safe.lines, safe.isWhole], [["echo \\u001b]0;[redacted: github]\\u0007"], false]);
});
