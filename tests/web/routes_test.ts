import assert from "node:assert/strict";
import { Crew } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { serve } from "./served.ts";

Deno.test("a request is answered once by its id, and the runs are those of list --json", async () => {
  await using crew = new Crew();
  await crew.asking("job", "ask-one ask-two", "--name", "review");
  const { ask, status } = await serve(crew);
  assert.equal(await status("/api/runs/review/answer", { request: "r1", how: "allow" }), 200);
  await crew.asked("job", "r2");
  assert.equal(await status("/api/runs/job/answer", { request: "r1", how: "deny" }), 409);
  assert.equal(await status("/api/runs/job/answer", { how: "allow" }), 400);
  assert.equal(await status("/api/runs/nobody/answer", { request: "r2", how: "allow" }), 404);
  assert.equal(await status("/api/runs/job/answer", { request: "r2", how: "deny", message: "No." }), 200);
  await crew.ended("job");
  assert.deepEqual(crew.decisions("job").map(({ behavior }) => behavior), ["allow", "deny"]);
  assert.deepEqual(await (await ask("/api/runs")).json(), JSON.parse(await crew.ok(["list", "--json"])));
});

Deno.test("without the token, from another site, or read-only, nothing is approved", async () => {
  await using crew = new Crew();
  await crew.asking("job", "ask-one");
  const [{ ask, status, origin, token }, readOnly] = [await serve(crew), await serve(crew, "--read-only")];
  const allow = ["/api/runs/job/answer", { request: "r1", how: "allow" }] as const;
  const login = await ask(`/login?token=${token}`, undefined, {});
  const Cookie = login.headers.getSetCookie()[0].split(";")[0];
  assert.equal(await status("/api/runs", undefined, { Cookie }), 200);
  for (const path of ["/api/runs", "/api/events", "/login"]) assert.equal(await status(path, undefined, {}), 401);
  assert.equal(await status(...allow, { Authorization: "Bearer wrong" }), 401);
  assert.equal(await status(...allow, { Cookie, Origin: "http://127.0.0.1:1" }), 403);
  assert.equal(await status(...allow, { Cookie }), 403);
  assert.equal(await readOnly.status(...allow), 403);

  await crew.ok(["serve", "--new-token", "--link"]);
  assert.equal(await status(...allow, { Cookie, Origin: origin }), 401);
  assert.equal(crew.json("job").requests[0].id, "r1");
});

async function steer(crew: Crew, prefix: string, ...flags: string[]) {
  const { ask, status } = await serve(crew, ...flags);
  await crew.asking("job", "ask-one");
  const racing = [1, 2, 3, 4].map(() => status(`/api/runs/${prefix}job/answer`, { request: "r1", how: "allow" }));
  assert.deepEqual((await Promise.all(racing)).sort(), [200, 409, 409, 409]);
  await crew.ended("job");
  assert.equal(crew.decisions("job").length, 1);
  assert.equal(await status(`/api/runs/${prefix}job/merge`, {}), 409);
  const { run } = await (await ask(`/api/runs/${prefix}job/send`, { text: "ask-two" })).json();
  assert.equal(await status(`/api/runs/${run}/stop`, {}), 200);
  assert.equal((await crew.ended(run.slice(prefix.length))).outcome.kind, "cancelled");
  return status;
}

Deno.test("a run that has only just started takes one of several racing answers, a prompt and a stop", async () => {
  await using crew = new Crew();
  await steer(crew, "");
});

sshTest("so does one on another machine, and a silent machine's run is not called missing", async () => {
  await using sshd = await new Sshd().start();
  await using crew = new Crew();
  sshd.loginWith(`export PATH='${crew.environment().PATH}' HOME=${crew.home}\nexec /bin/sh -c "$SSH_ORIGINAL_COMMAND"`);
  Object.assign(crew.env, sshd.env);
  const machines = [{ name: "far", bin: executable() }, { name: "gone" }];
  const status = await steer(crew, "far:", "--board", crew.write("board.json", JSON.stringify({ machines })));
  assert.equal(await status("/api/runs/far:nobody/stop", {}), 404);
  assert.equal(await status("/api/runs/gone:nobody/stop", {}), 502);
});

Deno.test("--link prints, and --new-token replaces, the token that the running server uses", async () => {
  await using crew = new Crew();
  const { link, status } = await serve(crew, "--token-file", crew.path("elsewhere"));
  assert.equal(await crew.ok(["serve", "--link"]), `${link}\n`);
  await crew.ok(["serve", "--new-token", "--link"]);
  assert.equal(await status("/api/runs"), 401);
});

Deno.test("a listing that fails says why, and is never an empty list", async () => {
  await using crew = new Crew();
  const board = crew.write("board.json", JSON.stringify({ machines: [{ name: "here", local: true }] }));
  const { ask } = await serve(crew, "--board", board);
  assert.deepEqual(await (await ask("/api/runs")).json(), []);
  Deno.removeSync(board);
  const reply = await ask("/api/runs");
  assert.equal(reply.status, 502);
  assert.match((await reply.json()).error, /^the runs could not be listed: \S+: there is no such board file/);
});
