import assert from "node:assert/strict";
import { assertRebuilds, becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { executable, sandbox } from "../support/cli.ts";

const PROMPT = { hook_event_name: "UserPromptSubmit", prompt: "go" };
const ERROR = { hook_event_name: "StopFailure", error: "billing_error" };
const goodbye = (reason) => ({ hook_event_name: "SessionEnd", reason });

for (
  const [ending, health, hooks] of [
    ["after its turn", "done", [PROMPT, { hook_event_name: "Stop", last_assistant_message: "ok" }, goodbye("other")]],
    ["after an API error", "failed", [PROMPT, ERROR, goodbye("other")]],
    ["with /exit after an API error", "failed", [PROMPT, ERROR, goodbye("prompt_input_exit")]],
    ["in the middle of a turn", "cancelled", [PROMPT, goodbye("other")]],
  ]
) {
  Deno.test(`an agent that exits with 0 ${ending} is ${health}, in a seat or not`, async () => {
    for (const inSeat of [true, false]) {
      await using box = sandbox();
      await using tmux = privateTmux(box);
      const fire = (hook) => `echo '${JSON.stringify({ session_id: "s", ...hook })}' | '${executable()}' hook`;
      const program = box.script("claude", `${hooks.map(fire).join("\n")}\ntrue`);
      await (inSeat ? tmux.up({ name: "a", agent: "claude" }) : box.run([], { program }));
      assert.equal((await box.run(["wait", "last", "--until", "done,cancelled"])).code, Number(health === "failed"));
      await assertRebuilds(box, (await becomes(box, health)).id);
    }
  });
}
