import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { Ntfy, ntfyTest } from "../support/ntfy.ts";
import { configure, Hook, machine, outbox, outboxEmptied, sender } from "./push-world.ts";
import { assertOneLineError } from "./workers.ts";

const labels = (message) => message.actions?.map(({ label }) => label) ?? [];

/** Starts a run that asks for permission to run this command. */
async function askFor(crew, id, command) {
  const request = { subtype: "can_use_tool", tool_use_id: "t", tool_name: "Bash", input: { command } };
  crew.write(`${id}.jsonl`, `${JSON.stringify({ type: "control_request", request_id: "1", request })}\n`);
  crew.script("claude", `read -r task; cat ${id}.jsonl; read -r reply`);
  await crew.asking(id, "task");
}

ntfyTest("a blocked run is answered by the buttons of its pushes, each once and for its own request", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", { ntfy: { url: ntfy.url, answers: true }, page_url: "https://laptop.example/" });
  await crew.asking("r", "ask-one ask-two question", "--name", "job");
  const first = await ntfy.message(0);
  assert.deepEqual([first.title, first.priority, labels(first)], ["job on mini is blocked", 4, ["Allow", "Deny"]]);
  assert.match(first.message, /command: rm ask-one/);
  assert.equal(first.click, "https://laptop.example/runs/mini%3Ar");

  for (const body of ["allow", "r1", ""]) await (await fetch(`${ntfy.url}-answers`, { method: "POST", body })).text();
  await ntfy.tap(first, "Allow");
  const second = await ntfy.message(1);
  // An iPhone leaves the buttons there.
  await ntfy.tap(first, "Allow");
  await ntfy.tap(first, "Deny");
  await ntfy.tap(second, "Deny");
  await ntfy.tap(second, "Allow");
  const question = await ntfy.message(2);
  assert.deepEqual(labels(question), ["Deny"]);
  await crew.ok(["answer", "r", "mul"]);
  assert.equal((await ntfy.message(3)).title, "job on mini is done");
  assert.deepEqual(crew.decisions("r").map(({ behavior }) => behavior), ["allow", "deny", "allow"]);

  await outboxEmptied(crew);
  const cleared = (await ntfy.events()).filter(({ event }) => event === "message_clear");
  assert.deepEqual(
    new Set(cleared.map(({ sequence_id }) => sequence_id)),
    new Set([first, second, question].map(({ sequence_id }) => sequence_id)),
  );
  assert.equal((await ntfy.messages()).length, 4);
});

ntfyTest("Allow is offered only under the whole request, which stays as it was written", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", { ntfy: { url: ntfy.url, answers: true } });
  await askFor(crew, "odd", `printf 'ü, 日本; \\n'\n\n\n\n\n\n\x1b[2Krm -r \u202esrc`);
  const odd = await ntfy.message(0);
  assert.deepEqual(labels(odd), ["Allow", "Deny"]);
  assert.match(odd.message, /^\d+ lines\. Open this/);
  for (const part of ["printf 'ü, 日本; \\n'", "\\u001b[2Krm -r \\u202esrc"]) {
    assert.ok(odd.message.includes(part), odd.message);
  }

  await askFor(crew, "long", `echo ${"日".repeat(1300)}; rm -r src`);
  const long = await ntfy.message(1);
  assert.deepEqual(labels(long), ["Deny"]);
  assert.match(long.message, /cannot be shown whole here/);
  assert.equal(long.attachment, undefined);
});

ntfyTest("without `answers` a push has no buttons, and one for a request that was settled is never sent", async () => {
  await using ntfy = new Ntfy();
  await using crew = machine("mini", { ntfy: ntfy.url });
  await crew.asking("r", "ask-one ask-two");
  await eventually(async () => {
    const { code, stdout } = await crew.run(["doctor"]);
    assert.match(stdout, /ntfy +a push failed .*cannot reach 127.0.0.1:\d+: connection refused; 1 push waits/);
    assert.equal(code, 1);
  });
  await crew.ok(["answer", "r", "allow"]);
  await crew.asked("r", "r2");
  await ntfy.start();
  await outboxEmptied(crew);
  const [only, ...others] = await ntfy.messages();
  assert.deepEqual([only.message, labels(only), others], ["Waiting for permission: Bash rm ask-two.", [], []]);
  assert.match(await crew.ok(["doctor"]), /ntfy +the last push arrived/);
});

ntfyTest("buttons outlast a restart of the server, and of the process that listens for them", async () => {
  await using ntfy = await new Ntfy().start();
  await using crew = machine("mini", { ntfy: { url: ntfy.url, answers: true }, notify_on: ["blocked"] });
  await crew.asking("r", "ask-one ask-two");
  const first = await ntfy.message(0);
  await eventually(() => JSON.parse(crew.read(crew.streamHome, "outbox", outbox(crew)[0])).arrived);
  await ntfy.stop();
  await ntfy.start();
  await ntfy.tap(first, "Allow");
  const second = await ntfy.message(1);
  if (Deno.build.os === "linux") {
    await eventually(() => JSON.parse(crew.read(crew.streamHome, "outbox", outbox(crew).sort().at(-1))).arrived);
    Deno.kill(await sender(crew), "SIGKILL");
  }
  await ntfy.tap(second, "Allow");
  await eventually(async () => (await crew.ok(["notify"]), crew.json("r").status === "ended"));
  await outboxEmptied(crew);
  assert.equal((await ntfy.messages()).length, 2);
});

ntfyTest("notify --test tries every way, and says what a server with logins lacks", async () => {
  await using ntfy = await new Ntfy("auth-file: $DIR/auth.db", "auth-default-access: deny-all").start();
  await ntfy.manage("user", "add", "me");
  await ntfy.manage("access", "me", "agents*", "rw");
  const [token] = /tk_\w+/.exec(await ntfy.manage("token", "add", "me"))!;
  await using hook = new Hook();
  const config = { ntfy: { url: ntfy.url, token, answers: true }, webhook: hook.url, notify: "cat > told" };
  await using crew = machine("mini", { ...config, notify: "echo no mail here >&2; exit 3" });
  hook.status = 404;
  const broken = await crew.run(["notify", "--test"]);
  assert.equal(broken.code, 1);
  assert.match(broken.stdout, /notify +it exited with 3: no mail here\n/);
  assert.match(broken.stdout, /ntfy +the server took/);
  assert.match(broken.stdout, /webhook +127.0.0.1:\d+ answered 404 no_service/);
  assert.match(broken.stdout, /answers .*403 forbidden\n.*ntfy access everyone agents-answers write/);
  assert.doesNotMatch(broken.stdout, /SECRET-PATH|tk_/);

  await ntfy.manage("access", "everyone", "agents-answers", "write");
  hook.status = 200;
  configure(crew, config);
  assert.match(await crew.ok(["notify", "--test"]), /answers +what a button posts gets back/);
  assert.equal(JSON.parse(crew.read("told")).name, "test");

  ntfy.token = token;
  await crew.asking("r", "ask-one");
  const asking = await ntfy.message(2);
  assert.ok(!JSON.stringify(asking).includes(token));
  assert.equal(await ntfy.tap(asking, "Allow"), 200);
  assert.equal((await crew.ended("r")).outcome.kind, "success");

  configure(crew, { ntfy: ntfy.url.replace("//", "//me:test%20password@") });
  await crew.ok(["notify", "--test"]);
});

Deno.test("a webhook gets the list entry with a text that is inert in Slack, after a server's bad moment", async () => {
  await using hook = new Hook();
  await using crew = machine("mini", { webhook: hook.url, notify_on: ["failed"] });
  hook.status = 503;
  await crew.ok(["run", "--agent", "claude", "fine"]);
  await crew.run(["run", "--name", "job", "--agent", "claude", "--", "sh", "-c", "echo '<!channel> & co' >&2; exit 1"]);
  await eventually(() => hook.tries > 0);
  hook.status = 200;
  await outboxEmptied(crew);
  const [{ text, url, ...entry }, ...others] = hook.taken;
  assert.match(text, /^job on mini is failed: .*&lt;!channel&gt; &amp; co/);
  const [listed] = JSON.parse(await crew.ok(["list", "--json", "--health", "failed"]));
  assert.deepEqual([entry, url, others], [{ ...listed, machine: "mini" }, null, []]);
});

Deno.test("a refusal or a redirect is not tried again, and doctor tells of the push that was lost", async () => {
  for (const status of [404, 307]) {
    await using hook = new Hook();
    await using crew = machine("mini", { webhook: hook.url });
    hook.status = status;
    await crew.ok(["run", "--name", "job", "--agent", "claude", "hi"]);
    await outboxEmptied(crew);
    assert.equal(hook.tries, 1);
    const { code, stdout } = await crew.run(["doctor"]);
    assert.match(
      stdout,
      new RegExp(`webhook .*answered ${status} no_service; "job on mini is done", .* never arrived`),
    );
    assert.deepEqual([code, stdout.includes("SECRET-PATH")], [1, false]);
  }
});

Deno.test("a server that never answers holds no run up, and --notify '' sends nothing", async () => {
  using silent = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using crew = machine("mini", { webhook: `http://127.0.0.1:${silent.addr.port}/` });
  await crew.ok(["run", "--notify", "", "--agent", "claude", "hi"]);
  assert.throws(() => outbox(crew), Deno.errors.NotFound);
  await crew.ok(["run", "--agent", "claude", "hi"]);
  using _ = await silent.accept();
  assert.equal(outbox(crew).length, 1);
});

Deno.test("a slip in the settings for pushes is named, without the address, and the command still runs", async () => {
  await using crew = machine("mini", {});
  assertOneLineError(await crew.run(["notify", "--test"]), 1, /would tell nobody/);
  const slips = [
    [{ ntfy: "ntfy.sh/SECRET" }, /must be a whole address/],
    [{ ntfy: { url: "https://ntfy.example/" } }, /must end in a topic/],
    [{ ntfy: { url: "https://ntfy.example/SECRET", answer: true } }, /Did you mean "answers"/],
    [{ ntfy: { url: "https://ntfy.example/SECRET", answers: "yes" } }, /answers/],
    [{ webhok: "https://hooks.example/SECRET" }, /Did you mean "webhook"/],
    [{ notify_on: ["blokced"] }, /blocked/],
  ];
  for (const [config, message] of slips) {
    configure(crew, { ...config, notify: "touch told" });
    const outcome = await crew.run(["notify"]);
    assertOneLineError(outcome, 2, message);
    assert.doesNotMatch(outcome.stderr, /SECRET/);
  }
  assert.match((await crew.run(["run", "--agent", "claude", "hi"])).stderr, /Its pushes are off/);
  await eventually(() => crew.read("told") === "");
});
