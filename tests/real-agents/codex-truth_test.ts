import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

Deno.test("truth: an empty reply from Codex's model is unconfirmed", async () => {
  await using box = await agentSandbox("codex", { turns: [{ text: "", repeat: true }] });
  const { code, display } = await checkedRun(box, "codex");
  assert.equal(code, 1);
  assert.match(display, /nothing said or done/);
});
