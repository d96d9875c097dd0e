import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { serve } from "./served.ts";

Deno.test("the demo shows every common health, can be steered, and leaves nothing behind", async () => {
  await using box = new Sandbox();
  const { ask, status, process } = await serve(box, "--demo");
  const runs = async () => await (await ask("/api/runs")).json();
  let dir = "";
  try {
    const wanted = ["blocked", "cancelled", "crashed", "done", "failed", "idle", "offline", "stalled", "working"];
    await eventually(async () =>
      assert.deepEqual([...new Set((await runs()).map(({ health }) => health))].sort(), wanted)
    );
    dir = /"([^"]*agent-stream-demo-[^/"]*)/.exec(JSON.stringify(await runs()))![1];
    assert.equal(await status("/api/runs/studio:migrate/answer", { request: "r1", how: "allow" }), 200);
    assert.equal(await status("/api/runs/sessions/answer", { request: "r1", how: "reply", text: "Redis" }), 200);
    assert.equal(await status("/api/runs/rounding/merge", {}), 200);
    assert.equal(await status("/api/runs/release/send", { text: "again" }), 409);
  } finally {
    Deno.kill(process.pid, "SIGTERM");
  }
  await eventually(() => !existsSync(dir));
  assert.equal(existsSync(box.streamHome), false);
});
