import assert from "node:assert/strict";
import { AcpClient } from "../../../src/agents/acp/client/client.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";

const OPTIONS = [{ optionId: "y", kind: "allow_once" }, { optionId: "n", kind: "reject_once" }];

/** A client whose agent is played by the test, and whose requests wait for the test's answer. */
function conversation(options = {}) {
  const out = new Narrator("acp");
  const talk = { sent: [], asked: [], hungUp: false, restarts: 0 };
  const client = new AcpClient({
    out,
    send: (message) => talk.sent.push(message),
    request: ({ detail }, respond) => {
      talk.asked.push({ detail, respond });
      return () => respond({ how: "withdrawn" });
    },
    hangUp: () => talk.hungUp = true,
    restart: () => (talk.restarts++, client.open()),
  }, {
    ...{ task: "Go.", cwd: "/p", model: null, resume: null, permission: "allow" },
    ...{ protocolVersion: 2, startupMs: 60_000, ...options },
  });
  client.open();
  const last = () => talk.sent.at(-1);
  const reply = (result) => client.hear({ id: last().id, result });
  const update = (update) => client.hear({ method: "session/update", params: { sessionId: "s", update } });
  return Object.assign(talk, {
    client,
    last,
    reply,
    update,
    state: (state, more = {}) => update({ sessionUpdate: "state_update", state, ...more }),
    ask: (id, more = {}) =>
      client.hear({ id, method: "session/request_permission", params: { sessionId: "s", options: OPTIONS, ...more } }),
    begin: (protocolVersion, session = {}) => (reply({ protocolVersion }), reply({ sessionId: "s", ...session })),
    told: () => out.take().map(({ kind, text }) => `${kind} ${text}`).join("\n"),
    [Symbol.dispose]: () => client.close(),
  });
}

const select = (id, currentValue, ...values) => ({
  id,
  currentValue,
  options: [currentValue, ...values].map((value) => ({ value })),
});

Deno.test("a request that shares the prompt's id is not its response", () => {
  using talk = conversation();
  talk.begin(1);
  talk.ask(3);
  assert.equal(talk.hungUp, false);
  talk.asked[0].respond({ how: "deny", message: null });
  assert.deepEqual(talk.last().result, { outcome: { outcome: "selected", optionId: "n" } });
});

Deno.test("a denial with no reject option is never turned into an allow", () => {
  using talk = conversation();
  talk.begin(1);
  talk.ask(0, { options: OPTIONS.slice(0, 1) });
  talk.asked[0].respond({ how: "deny", message: null });
  assert.deepEqual(talk.last().result, { outcome: { outcome: "cancelled" } });
});

Deno.test("an allow that the agent gives no option for is said not to have happened", () => {
  using talk = conversation();
  talk.begin(1);
  talk.ask(0, { options: OPTIONS.slice(1) });
  talk.asked[0].respond({ how: "allow" });
  assert.deepEqual(talk.last().result, { outcome: { outcome: "cancelled" } });
  assert.match(talk.told(), /^warn .*not allowed/m);
});

Deno.test("a request shows the whole command and edit that earlier updates gave", () => {
  using talk = conversation();
  talk.begin(1);
  const command = `echo ${"long ".repeat(2000)}\nmake clean`;
  const content = [{ type: "diff", path: "/p/a", oldText: "old\n", newText: "new\n" }];
  talk.update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Shell", rawInput: { command, cwd: "/q" } });
  talk.update({ sessionUpdate: "tool_call_update", toolCallId: "t", content });
  talk.ask(0, { toolCall: { toolCallId: "t", rawInput: null } });
  assert.equal(talk.asked[0].detail, `${command}\nShell\n/p/a\n-old\n+new\ncwd: /q`);
});

Deno.test("withdrawn, open and late requests are each answered once as cancelled", () => {
  using talk = conversation();
  talk.begin(2);
  talk.ask(0);
  talk.ask("b");
  talk.client.hear({ method: "$/cancel_request", params: { requestId: 0 } });
  assert.equal(talk.client.cancel(), true);
  talk.ask(7);
  assert.deepEqual(
    talk.sent.slice(3).map(({ method, id, result }) => method ?? `${id} ${result.outcome.outcome}`),
    ["0 cancelled", "session/cancel", "b cancelled", "7 cancelled"],
  );
  assert.equal(talk.hungUp, false);
  talk.state("idle", { stopReason: "cancelled", background: [{ type: "terminal" }] });
  assert.equal(talk.hungUp, true);
});

Deno.test("after a cancel during start-up the task is never sent", () => {
  using talk = conversation();
  talk.reply({ protocolVersion: 2 });
  assert.equal(talk.client.cancel(), false);
  talk.reply({ sessionId: "s" });
  talk.client.close();
  assert.equal(talk.last().method, "session/new");
  assert.equal(talk.told(), "");
});

Deno.test("the idle snapshots of a resumed session do not end the new turn", () => {
  using talk = conversation({ resume: "s" });
  talk.reply({ protocolVersion: 2 });
  assert.deepEqual([talk.last().method, talk.last().params.sessionId], ["session/resume", "s"]);
  talk.state("idle", { stopReason: "end_turn" });
  talk.reply({});
  talk.reply({ messageId: "m" });
  talk.state("idle");
  talk.state("running");
  assert.equal(talk.hungUp, false);
  talk.state("idle");
  assert.equal(talk.hungUp, true);
});

Deno.test("protocol 1 resumes by whichever method the agent has, or says that it cannot", () => {
  for (
    const [agentCapabilities, method] of [
      [{ loadSession: true, sessionCapabilities: { resume: {} } }, "session/resume"],
      [{ loadSession: true }, "session/load"],
      [{ loadSession: false }, "initialize"],
    ]
  ) {
    using talk = conversation({ resume: "s" });
    talk.reply({ protocolVersion: 1, agentCapabilities });
    assert.equal(talk.last().method, method);
    assert.equal(/cannot continue a session/.test(talk.told()), method === "initialize");
  }
});

Deno.test("background work holds the turn open until it is reported gone", () => {
  using talk = conversation();
  talk.begin(2);
  talk.state("idle", { stopReason: "end_turn", background: [{ type: "subagent" }] });
  talk.state("idle");
  assert.equal(talk.hungUp, false);
  talk.state("idle", { background: [] });
  assert.equal(talk.hungUp, true);
});

Deno.test("an agent is restarted only once, and an unknown version is named", () => {
  using refusing = conversation();
  for (const _ of [2, 1]) refusing.client.hear({ id: 1, error: { code: -32602, message: "No." } });
  assert.deepEqual([refusing.restarts, refusing.hungUp], [1, true]);
  using newer = conversation();
  newer.reply({ protocolVersion: 3 });
  assert.match(newer.told(), /ACP version 3/);
  assert.equal(newer.hungUp, true);
});

Deno.test("each agent's way of not asking is undone before the prompt", () => {
  const url = "https://agentclientprotocol.com/protocol/session-modes#";
  for (
    const [session, change] of [
      [{ configOptions: [select("mode", "auto", "plan", "default")] }, { configId: "mode", value: "default" }],
      [{ configOptions: [select("mode", "agent", "read-only")] }, { configId: "mode", value: "read-only" }],
      [{ configOptions: [select("mode", `${url}autopilot`, `${url}agent`)] }, {
        configId: "mode",
        value: `${url}agent`,
      }],
      [{ configOptions: [select("allow_all", "on", "off")] }, { configId: "allow_all", value: "off" }],
      [{ modes: { currentModeId: "yolo", availableModes: [{ id: "default" }] } }, { modeId: "default" }],
    ]
  ) {
    using talk = conversation({ permission: "ask" });
    talk.begin(1, session);
    assert.deepEqual(talk.last().params, { sessionId: "s", ...change });
    talk.reply({});
    assert.equal(talk.last().method, "session/prompt");
  }
});

Deno.test("a switch of mode that the agent accepts but does not make fails the run", () => {
  using talk = conversation({ permission: "deny" });
  const session = { configOptions: [select("mode", "auto", "default")] };
  talk.begin(2, session);
  talk.reply(session);
  assert.match(talk.told(), /did not switch/);
  assert.notEqual(talk.last().method, "session/prompt");
});

Deno.test("a mode or a model that cannot be judged is a warning, and the turn goes on", () => {
  using talk = conversation({ permission: "deny", model: "large" });
  talk.begin(1, { configOptions: [select("mode", "build", "plan")] });
  assert.match(talk.told(), /^warn --model large is not applied.*\nwarn cannot tell whether mode build asks/);
  assert.equal(talk.last().method, "session/prompt");
});

function asking() {
  const talk = conversation({ permission: "ask" });
  talk.begin(1);
  return talk;
}

Deno.test("a request past the limit is refused with the reason, until others are answered", () => {
  using talk = asking();
  for (let id = 0; id <= 1024; id++) talk.ask(id);
  assert.deepEqual([talk.asked.length, talk.last().id], [1024, 1024]);
  assert.match(talk.last().error.message, /1024 others are still waiting/);
  assert.match(talk.told(), /warn a permission request was refused/);
  talk.asked[0].respond({ how: "allow" });
  talk.ask(2000);
  assert.equal(talk.asked.length, 1025);
});

Deno.test("open requests may hold only so much text", () => {
  using talk = asking();
  for (const id of [1, 2]) talk.ask(id, { title: "x".repeat(17 * 2 ** 20) });
  assert.equal(talk.asked.length, 1);
  assert.match(talk.last().error.message, /32 MiB/);
});

Deno.test("nobody is asked to allow a call that had to be forgotten", () => {
  using talk = asking();
  for (const toolCallId of ["a", "b"]) {
    talk.update({ sessionUpdate: "tool_call", toolCallId, rawInput: { command: "x".repeat(17 * 2 ** 20) } });
  }
  talk.ask(7, { toolCall: { toolCallId: "a" } });
  assert.equal(talk.asked.length, 0);
  assert.match(talk.last().error.message, /too many tool calls are open/);
});
