import assert from "node:assert/strict";
import { Crew } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";
import { serve } from "./served.ts";

Deno.test("a request is answered once by its id, and the runs are those of list --json", async () => {
  await using crew = new Crew();
  await crew.asking("job", "ask-one ask-two", "--name", "review");
  const { ask, status } = await serve(crew);
  await eventually(async () => await status("/api/runs/review/answer", { request: "r1", how: "allow" }) === 200);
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
