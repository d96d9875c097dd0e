import assert from "node:assert/strict";
import { sandbox } from "../support/cli.ts";
import { RESULT, shell } from "./workers.ts";

const event = (fields: object) => `echo '${JSON.stringify(fields)}'`;
const message = (type: string, block: object) => event({ type, message: { content: [block] } });
const RECOVERED = [
  message("assistant", { type: "tool_use", id: "1", name: "Bash", input: {} }),
  message("user", { type: "tool_result", tool_use_id: "1", is_error: true, content: "red test" }),
  message("assistant", { type: "text", text: "Fixed." }),
].join("; ");

/** The pane and the table of a run that fails. */
async function failing(agent: string, script: string) {
  await using box = sandbox();
  const pane = (await box.run(shell(agent, script))).stdout;
  return { pane, list: (await box.run(["list"], { env: { COLUMNS: "200" } })).stdout };
}

Deno.test("an error that the agent went on from is not blamed for its death", async () => {
  const { pane, list } = await failing("claude", `${RECOVERED}; kill -9 $$`);
  assert.match(pane, /error +earlier: Bash: red test/);
  assert.match(list, /It failed with exit status 137$/m);
});

Deno.test("an agent that fails after reporting success is explained by its stderr", async () => {
  const { pane, list } = await failing("claude", `${RECOVERED}; ${RESULT}; echo out of memory >&2; exit 1`);
  assert.match(pane, /error +out of memory/);
  assert.match(list, /failed .* out of memory$/m);
});

Deno.test("a verdict that is no success outranks an earlier tool error", async () => {
  const { pane, list } = await failing(
    "grok",
    [
      event({ type: "tool_call", toolCallId: "1", toolName: "shell" }),
      event({ type: "tool_call_update", toolCallId: "1", status: "failed", rawOutput: "red test" }),
      event({ type: "end", stopReason: "MaxTokens" }),
    ].join("; "),
  );
  assert.match(pane, /error +result MaxTokens/);
  assert.match(list, /failed .* MaxTokens$/m);
});

Deno.test("a cheerful summary does not hide a failure's cause", async () => {
  const { list } = await failing("text", "echo '[note] summary: all good'; echo '[error] disk full'; exit 1");
  assert.match(list, /all good . disk full$/m);
});

Deno.test("a plain program that fails is listed with its last line", async () => {
  assert.match((await failing("text", "echo no such file; exit 2")).list, /no such file . exit 2$/m);
});
