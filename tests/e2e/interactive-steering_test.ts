import assert from "node:assert/strict";
import { assertRebuilds, becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { standIn } from "../recorder/interactive/stand-in.ts";
import { executable, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

const ASKING = { tool_name: "Bash", tool_input: { command: `rm -r build # ${"why ".repeat(100)}the end` } };

/** Claude's stand-in at a permission prompt, with the hook that waits for the answer writing to `reply`. */
async function waitingAgent(box) {
  const agent = standIn(box);
  await agent.fire("UserPromptSubmit", { prompt: "go" });
  await agent.fire("PreToolUse", { ...ASKING, tool_use_id: "t1" });
  const payload = box.write("asks.json", agent.payload("PermissionRequest", ASKING));
  await agent.run(`sh -c '"$BIN" hook --wait > reply; touch left' < ${payload} &`);
  return { agent, id: (await becomes(box, "blocked")).id };
}

Deno.test("an answer from outside reaches the hook that waits, once", async () => {
  await using box = sandbox();
  const { id } = await waitingAgent(box);
  assert.match((await box.run(["explain", id])).stdout, /the end/);
  const answers = await Promise.all([1, 2].map(() => box.run(["answer", id, "deny", "--message", "not now"])));
  assert.deepEqual(answers.map(({ code }) => code).sort(), [0, 1]);
  await eventually(() => box.read("left") === "");
  assert.deepEqual(JSON.parse(box.read("reply")).hookSpecificOutput.decision, { behavior: "deny", message: "not now" });
  await becomes(box, "working");
  await assertRebuilds(box, id);
});

Deno.test("an answer at the keyboard wins, and the hook leaves without a word", async () => {
  await using box = sandbox();
  const { agent, id } = await waitingAgent(box);
  agent.status("busy");
  const { code, stderr } = await box.run(["answer", id, "--request", "r1", "deny"]);
  assert.equal(code, 1);
  assert.match(stderr, /allowed/);
  await eventually(() => box.read("left") === "");
  assert.equal(box.read("reply"), "");
});

/** Draws an input box, and takes each line as a prompt. One that says "ask" leads to a dialog that any line approves. */
const TERMINAL_AGENT = `
fire() { echo "{\\"session_id\\":\\"s\\",\\"hook_event_name\\":\\"$1\\"$2}" | '${executable()}' hook; }
rule=────────────────────
fire SessionStart
while printf '\\033[H\\033[J%s\\n❯ \\n%s\\033[2;3H' $rule $rule; read -r line; do
  fire UserPromptSubmit ",\\"prompt\\":\\"$line\\""
  case $line in
    ask) fire PermissionRequest ',"tool_name":"Bash"'; read -r _; touch approved ;;
    slow) until test -e go; do sleep 0.05; done ;;
  esac
  fire Stop ",\\"last_assistant_message\\":\\"heard $line\\""
done`;

Deno.test("send waits for the turn to end, returns once the prompt is taken, and types nothing at a dialog", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  box.script("claude", TERMINAL_AGENT);
  await tmux.up({ name: "a", agent: "claude" });
  const { id } = await becomes(box, "idle");
  assert.deepEqual(await box.run(["send", "a", "slow"]), { code: 0, stdout: `${id}\n`, stderr: "" });
  assert.equal((await box.run(["send", "a", "lost", "--timeout", "1ms"])).code, 124);
  const second = box.spawn(["send", "a", "sec\x1b[201~ond"]);
  box.write("go", "");
  assert.equal((await second.wait()).code, 0);
  assert.equal((await box.run(["wait", "a", "--until", "idle"])).code, 0);
  assert.equal((await box.run(["read", "a"])).stdout, "heard second\n");
  assert.match((await box.run(["send", "a", "!rm -r ."])).stderr, /as a command/);

  await box.run(["send", "a", "ask"]);
  await becomes(box, "blocked");
  const refused = await box.run(["send", "a", "Please stop, do not run that."]);
  assert.deepEqual([refused.code, /nothing was typed/.test(refused.stderr)], [1, true]);
  assert.doesNotMatch(await tmux.run("capture-pane", "-p"), /Please/);
  assert.throws(() => box.read("approved"));
  await box.run(["stop", "a"]);
});

Deno.test("send types nothing into a screen that is not the agent's input box", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  box.script("claude", TERMINAL_AGENT.replace(/while printf.*; read/, "while echo 'Delete it all?'; read"));
  await tmux.up({ name: "a", agent: "claude" });
  await becomes(box, "idle");
  assert.match((await box.run(["send", "a", "yes"])).stderr, /screen does not show/);
  assert.doesNotMatch(await tmux.run("capture-pane", "-p"), /yes/);
  await box.run(["stop", "a"]);
});
