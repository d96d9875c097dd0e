import assert from "node:assert/strict";
import { becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { standIn } from "../recorder/interactive/stand-in.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Ntfy, ntfyTest } from "../support/ntfy.ts";
import { configure, Hook, machine, outbox, outboxEmptied } from "./push-world.ts";

const withButtons = (ntfy, ...notify_on) => ({ ntfy: { url: ntfy.url, answers: true }, notify_on });
const arrived = (crew) => eventually(() => JSON.parse(crew.read(crew.streamHome, "outbox", outbox(crew)[0])).arrived);

const ASKING_SEAT = `
fire() { echo "{\\"session_id\\":\\"s\\",\\"hook_event_name\\":\\"$1\\"$2}" | '${executable()}' hook $3; }
fire SessionStart
read -r _
fire UserPromptSubmit ',"prompt":"go"'
fire PermissionRequest ',"tool_name":"Bash","tool_input":{"command":"make install"}' --wait > reply
fire Stop ',"last_assistant_message":"Installed."'
read -r _`;

ntfyTest("a seat's push is answered through its hook, and its rest and its stop are told", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", withButtons(ntfy, "blocked", "idle", "cancelled"));
  await using tmux = privateTmux(crew);
  crew.script("claude", ASKING_SEAT);
  await tmux.up({ name: "a", agent: "claude" });
  // An agent that has only been opened is idle too, which is no news.
  const { id } = await becomes(crew, "idle");
  await eventually(() => crew.json(id, "interactive.json").announced === "resting");
  await tmux.run("send-keys", "Enter");
  await ntfy.tap(await ntfy.message(0), "Allow");
  await eventually(() => JSON.parse(crew.read("reply")).hookSpecificOutput.decision.behavior === "allow");
  await ntfy.message(1);
  await crew.ok(["stop", "a"]);
  await ntfy.message(2);
  await outboxEmptied(crew);
  const titles = (await ntfy.messages()).map(({ title }) => title);
  assert.deepEqual(titles, ["a on mini is blocked", "a on mini is idle", "a on mini is cancelled"]);
}, "tmux");

Deno.test("each turn of an agent that was started by hand is told of as idle", async () => {
  await using hook = new Hook();
  await using crew = machine("mini", { webhook: hook.url, notify_on: ["idle"] });
  const agent = standIn(crew);
  await agent.fire("SessionStart");
  for (const turn of [1, 2, 3]) {
    await agent.fire("UserPromptSubmit", { prompt: "go" });
    if (turn === 2) await becomes(crew, "working");
    await agent.fire("Stop", { last_assistant_message: `turn ${turn}` });
    await eventually(() => hook.taken.length === turn);
  }
  assert.deepEqual(hook.taken.map(({ health }) => health), ["idle", "idle", "idle"]);
});

ntfyTest("the sender that a run's helper started answers for the person, and outlives both runs", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", withButtons(ntfy, "blocked"));
  await crew.shell("boss", `'${executable()}' run --id helper --agent claude --permission ask "ask-one ask-two"`);
  await ntfy.tap(await ntfy.message(0), "Allow");
  await ntfy.message(1);
  await crew.asking("other", "ask-three");
  const other = await ntfy.message(2);
  await crew.ok(["stop", "boss"]);
  await ntfy.tap(other, "Allow");
  assert.equal((await crew.ended("other")).outcome.kind, "success");
});

ntfyTest("buttons outlast a moment in which config.json is broken", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", withButtons(ntfy, "blocked"));
  await crew.asking("r", "ask-one");
  const asking = await ntfy.message(0);
  await arrived(crew);
  crew.write("home/.config/agent-stream/config.json", "{");
  await ntfy.tap(asking, "Allow");
  await crew.run(["wait", "r", "--until", "done", "--timeout", "2s"]);
  assert.equal(crew.json("r").requests.length, 1);
  configure(crew, withButtons(ntfy, "blocked"));
  assert.equal((await crew.ended("r")).outcome.kind, "success");
});

ntfyTest("a run that crashes under its buttons is told of once, and a deleted one loses them", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", withButtons(ntfy, "blocked", "crashed"));
  await crew.asking("r", "ask-one", "--name", "job");
  const asking = await ntfy.message(0);
  await crew.crash("r");
  assert.equal((await ntfy.message(1)).title, "job on mini is crashed");
  await ntfy.tap(asking, "Allow");
  await crew.ok(["watch", "--once"]);
  await outboxEmptied(crew);
  assert.equal((await ntfy.messages()).length, 2);

  await crew.asking("gone", "ask-one");
  const { sequence_id } = await ntfy.message(2);
  const recorder = crew.recorder("gone");
  await eventually(() => Deno.removeSync(crew.record("gone"), { recursive: true }) ?? true);
  await eventually(async () => (await ntfy.events()).filter((each) => each.sequence_id === sequence_id).length === 2);
  Deno.kill(recorder, "SIGTERM");
});

ntfyTest("a push that cannot be saved is still sent, with buttons that work", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", withButtons(ntfy, "blocked", "crashed"));
  Deno.mkdirSync(crew.streamHome, { recursive: true });
  Deno.writeTextFileSync(`${crew.streamHome}/outbox`, "not a folder");
  await crew.asking("r", "ask-one ask-two");
  await ntfy.tap(await ntfy.message(0), "Allow");
  await ntfy.message(1);
  await crew.crash("r");
  assert.match((await ntfy.message(2)).title, /is crashed$/);
});

Deno.test("a server that is running takes up settings that are written later", async () => {
  await using hook = new Hook();
  await using crew = machine("mini", {});
  await crew.asking("r", "ask-one");
  await crew.crash("r");
  const serve = crew.spawn(["serve", "--port", "0", "--quiet"]);
  await eventually(() => serve.stdout.includes("serving"));
  configure(crew, { webhook: hook.url });
  await eventually(() => hook.taken[0].health === "crashed");
});

Deno.test("a server that does not speak HTTP is named once, with the cause", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using crew = machine("mini", { webhook: `http://127.0.0.1:${listener.addr.port}/SECRET` });
  const trial = crew.run(["notify", "--test"]);
  using connection = await listener.accept();
  await connection.read(new Uint8Array(65_536));
  await connection.write(new TextEncoder().encode("220 mail\r\n\r\n"));
  assert.match((await trial).stdout, /cannot reach 127.0.0.1:\d+: invalid HTTP version parsed\n/);
});
