/** What must hold for every agent that `send` can continue. */
import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { type AgentName, PINNED } from "./pinned.ts";

const ANSWERS = ["First answer.", "Second answer.", "Third answer."];
/** claude-agent-acp asks the model what the user might say next, which must not use up an answer. */
const SUGGESTIONS = { last: "Reply with ONLY the suggestion", turns: [] };

/** `run` gives the command line of the first run, without `run` itself. */
export function testContinuing(name: AgentName, label: string, run: (task: string) => string[]): void {
  Deno.test(`${label}: send continues the conversation, and each run counts only what it used`, async () => {
    const turns = ANSWERS.map((text) => PINNED[name].api === "anthropic" ? { blocks: [{ text }] } : { text });
    await using box = await agentSandbox(name, { turns, side: [SUGGESTIONS] });
    const states = [];
    for (
      const args of [
        ["run", "--name", "talk", "--check", ...run("Say one thing.")],
        ["send", "--check", "talk", "Say another thing."],
        ["send", "--check", "talk", "--", "--and a last thing"],
      ]
    ) {
      const { code, stdout, stderr } = await box.run(args);
      assert.equal(code, 0, stdout + stderr);
      assert.deepEqual(stdout.match(/\w+ answer\./g), [ANSWERS[states.length]], "history is not shown again");
      assert.equal((await box.run(["read", "talk"])).stdout.trim(), ANSWERS[states.length]);
      states.push(JSON.parse((await box.run(["state", "talk"])).stdout));
    }

    const history = /Say one thing.*First answer.*Say another thing.*Second answer.*--and a last thing/;
    assert.ok(box.model.requests.some((request) => history.test(JSON.stringify(request))), "the model got no history");
    assert.equal(new Set(states.map(({ id }) => id)).size, 3);
    assert.equal(new Set(states.map(({ session }) => session)).size, 1);
    // The mock model charges the same for every turn.
    const spent = states.map(({ usage }) => [usage?.input, usage?.output, usage?.cost_usd?.toFixed(6)]);
    // Gemini's API counts its 10 of thinking apart, and our output includes them.
    assert.equal(states[0].usage?.output, name === "gemini" ? 60 : 50);
    assert.deepEqual(spent.slice(1), [spent[0], spent[0]]);
  });
}
