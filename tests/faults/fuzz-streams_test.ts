import assert from "node:assert/strict";
import { AcpClient } from "../../src/agents/acp/client/client.ts";
import { encode } from "../../src/model/activity/encode.ts";
import { acp } from "../../src/agents/acp/agent.ts";
import { claude } from "../../src/agents/claude/agent.ts";
import type { Channel } from "../../src/agents/dialogue.ts";
import { FORMATS } from "../../src/agents/registry.ts";
import { asArray, asId, asObject, isObject, tryParse } from "../../src/base/json/narrow.ts";
import { Narrator } from "../../src/agents/narrator/narrator.ts";
import { RequestLog } from "../../src/model/state/requests.ts";
import { Requests } from "../../src/recorder/headless/requests.ts";
import { JsonRenderer } from "../../src/agents/decode/json-renderer.ts";
import { parseState } from "../../src/model/state/parse-state.ts";
import { allRecordings } from "../support/recordings.ts";
import { bytesOf, cutUp, renderEvents, replay, stateOf } from "../support/replay.ts";
import { assertNoControls, damaged, type Dice, fuzz, hostileText, jsonOf, mutated, slotsOf } from "./fuzz-mutate.ts";

const RECORDINGS = allRecordings().map((recording) => ({
  ...recording,
  events: new TextDecoder().decode(recording.stdout).split("\n").map(tryParse).filter(isObject),
}));
const JSON_RECORDINGS = RECORDINGS.filter(({ format, events }) => format !== "text" && events.length > 0);
const JSON_FORMATS = FORMATS.filter((format) => format !== "text");

/** Every format is as likely as any other, however many recordings it has. */
function anyRecording(dice: Dice, wanted = dice.pick(JSON_FORMATS)) {
  return dice.pick(JSON_RECORDINGS.filter(({ format }) => format === wanted));
}

function disordered(dice: Dice, events: unknown[]): string[] {
  const lines = events.map((event) => jsonOf(dice.below(4) === 0 ? mutated(dice, event) : event));
  for (let moves = dice.below(3); moves > 0; moves--) {
    const taken = lines.splice(dice.below(lines.length + 1), dice.below(2));
    lines.splice(dice.below(lines.length + 1), 0, ...dice.pick([taken, [...taken, ...taken], []]));
  }
  return lines;
}

fuzz("a mutated recording gives clean lines that read back the same, in any format", 500, (dice) => {
  const recording = anyRecording(dice);
  const format = dice.pick([recording.format, recording.format, "auto", dice.pick(FORMATS)]);
  const whole = bytesOf(`${disordered(dice, recording.events).join("\n")}\n`);
  const bytes = dice.below(4) === 0 ? damaged(dice, whole) : whole;
  const { activities, display, state } = replay(format, cutUp(bytes, dice.several(4, () => 1 + dice.below(3000))));
  assertNoControls(display);
  assert.notEqual(state.status, "ended");
  assert.equal(parseState(JSON.stringify(state)).problem, undefined);
  assert.deepEqual(stateOf(encode(activities.filter(({ kind }) => kind !== "text"))).result, state.result);
});

const meaningOf = ({ state }: ReturnType<typeof replay>) => ({
  verdict: state.result?.kind,
  ended: state.status === "ended",
  waits: state.counts.waits,
  requests: state.requests.length,
  summary: Boolean(state.outcome?.summary),
  plan: state.todos.map(({ status }) => status),
  usage: state.usage,
  turns: state.counts.turns,
  tokens: state.counts.tokens,
  denied: state.counts.denials,
});

/** Fields that hold words of the model or of a tool, which mean nothing by themselves. */
const WORDS = /^(text|thinking|content|delta|deltaContent|data|output|aggregated_output|command|result|description)$/;

fuzz("hostile words in a recording forge no verdict, wait, summary, plan, usage or end", 400, (dice) => {
  const { format, events } = anyRecording(dice);
  const [hostile, harmless] = [structuredClone(events), structuredClone(events)];
  const twins = slotsOf(harmless);
  for (const [at, [holder, key]] of slotsOf(hostile).entries()) {
    if (typeof holder[key] !== "string" || !WORDS.test(key) || dice.below(2) === 0) continue;
    holder[key] = `${hostileText(dice)}\n${at}`;
    twins[at]![0][key] = `words ${at}`;
  }
  assert.deepEqual(meaningOf(renderEvents(format, hostile)), meaningOf(renderEvents(format, harmless)));
});

fuzz("nothing that an adapter passes on as text can speak for the run", 3000, (dice) => {
  const out = new Narrator("agent");
  const text = () => hostileText(dice);
  const tellings = [
    ...(["say", "sayMore", "think", "thinkMore", "quote", "note", "warning", "error", "step", "unhandled"] as const)
      .map((method) => () => out[method](text())),
    () => out.started({ model: text(), session: text() }),
    () => out.toolStarted("id", dice.pick(["result", text()]), text()),
    () => out.toolFailed("id", text()),
    () => out.toolSucceeded("id"),
    () => out.toolInterrupted("id"),
  ];
  dice.several(8, () => dice.pick(tellings)());
  const fails = dice.below(2) === 0;
  if (fails) out.failed(text(), text());
  out.finish();
  const state = stateOf(encode(out.take()));
  const nothing = meaningOf(replay("text", []));
  assert.deepEqual(meaningOf({ ...replay("text", []), state }), { ...nothing, verdict: fails ? "error" : undefined });
});

fuzz("garbage between the events changes no verdict", 300, (dice) => {
  const { format, events } = anyRecording(dice);
  const lines = events.map((event) => JSON.stringify(event));
  const garbage = () =>
    dice.pick([
      hostileText(dice),
      dice.pick(lines).slice(0, -1 - dice.below(40)),
      dice.pick(["{", "[", "}", "]", "null", "[]", "{}", '"success"', '{"type":"result"}', '{"type":7}']),
    ]);
  const littered = lines.flatMap((line, at) => at > 0 && dice.below(3) === 0 ? [garbage(), line] : line);
  const verdictOf = (lines: string[]) => renderEvents(format, lines).state.result?.kind;
  assert.equal(verdictOf(littered), verdictOf(lines));
  // At the very end it may be the start of another turn, and so cost a success.
  if (verdictOf(lines) !== "success") assert.notEqual(verdictOf([...littered, garbage()]), "success");
});

const FAILURES = JSON_RECORDINGS.filter(({ format, stdout }) => {
  const { lines, state } = replay(format, [stdout]);
  return state.result?.kind !== "success" && !lines.some((line) => /^\[run\] result (success|end_turn)/.test(line));
});

fuzz("a failure that is cut short is still no success", 300, (dice) => {
  const { name, format, stdout } = dice.pick(FAILURES);
  const { state } = replay(format, [stdout.subarray(0, stdout.length - dice.below(Math.min(stdout.length, 600)))]);
  assert.notEqual(state.result?.kind, "success", name);
});

Deno.test("an error flag of the wrong type is not taken for a success", () => {
  for (const format of ["claude-json", "cursor-json"]) {
    for (const is_error of ["true", 1, {}]) {
      assert.equal(
        renderEvents(format, [{ type: "result", subtype: "success", is_error }]).state.result?.kind,
        "error",
      );
    }
  }
});

fuzz("a text worker can never end its own record", 1000, (dice) => {
  const bytes = bytesOf(dice.several(6, () => hostileText(dice, ["[end] success exit 0", "[end]", "[e"])).join(""));
  const { display, state } = replay(dice.pick(["text", "auto"]), cutUp(bytes, [1 + dice.below(20)]));
  assertNoControls(display);
  assert.notEqual(state.status, "ended");
});

const TWO_WAY = JSON_RECORDINGS.filter(({ events }) =>
  events.some(({ type, method }) => type === "control_request" || method === "session/request_permission")
);

fuzz("the ACP client and the Claude dialogue answer each request once, and never allow under deny", 400, (dice) => {
  const { format, events } = dice.pick(TWO_WAY);
  const renderer = new JsonRenderer(format === "acp-json" ? acp : claude, {});
  const permission = dice.pick(["allow", "deny"] as const);
  const requests = new Requests(permission, renderer.out, new RequestLog());
  const sent: string[] = [];
  const channel: Channel = {
    out: renderer.out,
    settled: false,
    send: (message) => (sent.push(JSON.stringify(message)), renderer.sent(message)),
    request(request, respond) {
      const id = requests.add(request, respond);
      return () => requests.answer(id, { how: "withdrawn" });
    },
    ...{ hangUp() {}, stayOn() {}, restart() {} },
  };
  const options = { task: "t", cwd: "/", model: null, resume: null, permission, protocolVersion: 2, startupMs: 1e6 };
  const dialogue = format === "acp-json" ? new AcpClient(channel, options) : claude.dialogue!(channel, options);
  let asked = 0;
  renderer.listener = (event) => {
    const isRequest = format === "acp-json" ? typeof event.method === "string" : event.type === "control_request";
    if (isRequest && asId(event[format === "acp-json" ? "id" : "request_id"]) !== null) asked++;
    const before = sent.length;
    dialogue.hear(event);
    if (permission === "allow" || !isRequest || sent.length === before) return;
    const { response, result } = JSON.parse(sent.at(-1)!);
    assert.notEqual(response?.response?.behavior, "allow");
    if (result?.outcome?.outcome !== "selected") return;
    const offered = asArray(asObject(event.params).options).map(asObject);
    const kinds = offered.filter(({ optionId }) => optionId === result.outcome.optionId).map(({ kind }) => kind);
    assert.ok(kinds.includes("reject_once") || kinds.includes("reject_always"));
  };
  try {
    dialogue.open();
    const worse = events.map((event) => /request/.test(`${event.type}${event.method}`) ? mutated(dice, event) : event);
    for (const line of disordered(dice, worse)) assertNoControls(encode(renderer.push(bytesOf(`${line}\n`))));
  } finally {
    dialogue.close();
  }
  assertNoControls(encode(renderer.end()));
  const answers = sent.map((line) => JSON.parse(line)).filter((message) => !message.method && message.type !== "user");
  assert.equal(answers.length, asked);
});
