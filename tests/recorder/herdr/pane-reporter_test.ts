import assert from "node:assert/strict";
import { PaneReporter } from "../../../src/recorder/herdr/pane-reporter.ts";
import { UNKNOWN_IDENTITY } from "../../../src/model/state/run-state.ts";
import { executable, sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";

/** A stand-in for Herdr's socket. It applies a request only if its number is above the last, as Herdr does. */
class StandIn {
  received = [];
  state = null;
  metadata = {};
  #lastSeq = { state: 0, metadata: 0 };
  #open = new Set();
  #listener;

  constructor(box, { answers = true } = {}) {
    this.pane = { socket: box.path("h.sock"), id: "w1:p3" };
    this.env = { HERDR_ENV: "1", HERDR_SOCKET_PATH: this.pane.socket, HERDR_PANE_ID: this.pane.id };
    this.#listener = Deno.listen({ transport: "unix", path: this.pane.socket });
    (async () => {
      for await (const connection of this.#listener) this.#serve(connection, answers).catch(() => {});
    })();
  }

  get states() {
    return this.received.flatMap(({ params }) => params.state ?? []);
  }

  async #serve(connection, answers) {
    this.#open.add(connection);
    const bytes = new Uint8Array(65536);
    const request = JSON.parse(new TextDecoder().decode(bytes.subarray(0, await connection.read(bytes))));
    this.received.push(request);
    const { id, method, params } = request;
    const counter = method === "pane.report_metadata" ? "metadata" : "state";
    if (params.pane_id === this.pane.id && params.seq > this.#lastSeq[counter]) {
      this.#lastSeq[counter] = params.seq;
      this[counter] = counter === "metadata" ? params : params.state ?? null;
    }
    if (answers) await connection.write(new TextEncoder().encode(`{"id":"${id}","result":{"type":"ok"}}\n`));
  }

  [Symbol.dispose]() {
    this.#listener.close();
    for (const connection of this.#open) connection.close();
  }
}

const text = (script, ...flags) => ["run", ...flags, "--format", "text", "--", "sh", "-c", script];

Deno.test("each run in a pane is working there until it ends, and then leaves nothing behind", async () => {
  await using box = sandbox();
  using herdr = new StandIn(box);
  for (const name of ["first", "second"]) {
    const script =
      `echo "\${HERDR_PANE_ID-none} $AGENT_STREAM_HERDR_PANE" >seen; until [ -e ${name} ]; do sleep .1; done`;
    const run = box.spawn(text(script, "--name", name), { env: herdr.env });
    await eventually(() => herdr.state === "working" && herdr.metadata.title === name);
    box.write(name, "");
    assert.equal((await run.wait()).code, 0);
    await eventually(() => herdr.state === null && herdr.metadata.clear_title === true);
    assert.deepEqual(herdr.metadata.tokens, { health: null, reason: null });
  }
  assert.equal(box.read("seen"), "none w1:p3\n");
  for (const { method, params } of herdr.received) {
    assert.equal(params.source, "custom:agent-stream");
    if (method !== "pane.report_metadata") assert.equal(params.agent, "agent-stream");
  }
});

Deno.test("a detached run, a nested one and one outside Herdr report nothing", async () => {
  await using box = sandbox();
  using herdr = new StandIn(box);
  await box.run(text('echo "${HERDR_PANE_ID-none}" >seen', "--detach", "--name", "away"), { env: herdr.env });
  assert.equal((await box.run(["wait", "away"])).code, 0);
  assert.equal(box.read("seen"), "none\n");
  await box.run(text("true"), { env: { ...herdr.env, HERDR_ENV: "0" } });
  assert.deepEqual(herdr.received, []);

  const inner = `HERDR_PANE_ID=w1:p3 '${executable()}' run --name inner --format text -- true`;
  assert.equal((await box.run(text(inner, "--name", "outer"), { env: herdr.env })).code, 0);
  assert.deepEqual([...new Set(herdr.received.flatMap(({ params }) => params.title ?? []))], ["outer"]);
});

Deno.test("a Herdr that never answers, or has gone, does not change how a run ends", async () => {
  await using box = sandbox();
  using herdr = new StandIn(box, { answers: false });
  for (const socket of [herdr.pane.socket, box.path("gone.sock")]) {
    const { code, stderr } = await box.run(text("exit 3"), { env: { ...herdr.env, HERDR_SOCKET_PATH: socket } });
    assert.deepEqual([code, stderr], [3, ""]);
  }
  await eventually(() => herdr.received.some(({ method }) => method === "pane.release_agent"));
});

Deno.test("only the newest health is sent, a stall is not called blocked, and a report is repeated", async () => {
  await using box = sandbox();
  using herdr = new StandIn(box);
  const reporter = new PaneReporter(herdr.pane, 50);
  const state = { ...UNKNOWN_IDENTITY, status: "running", agent: "claude" };
  for (const health of ["working", "idle", "blocked"]) reporter.changed(health, "It asks to \x1b[31mrun rm.", state);
  await eventually(() => herdr.states.length >= 3 && herdr.metadata.tokens.health === "blocked");
  assert.deepEqual(herdr.states.slice(0, 3), ["working", "blocked", "blocked"]);
  assert.deepEqual([herdr.metadata.display_agent, herdr.metadata.tokens.reason], ["claude", "It asks to run rm."]);
  assert.ok(herdr.metadata.ttl_ms > 50);

  reporter.changed("stalled", "Nothing for 5m.", state);
  await eventually(() => herdr.state === "unknown" && herdr.metadata.state_labels.unknown === "stalled");
  await reporter.settle();
  await eventually(() => herdr.state === null);
});
