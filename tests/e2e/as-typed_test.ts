import assert from "node:assert/strict";
import { parseDuration } from "../../src/base/os/time.ts";
import { LogCommandBreaker } from "../../src/base/text/log-commands.ts";
import { executable, sandbox } from "../support/cli.ts";

const say = (text: string, ...flags: string[]) => ["run", "--agent", "text", ...flags, "--", "echo", text];

Deno.test("durations are read as people type them", () => {
  const minutes = { "1H": 60, "2min": 2, "1w": 10_080, "30days": 43_200, "1 h 30 min": 90, "1H30M": 90 };
  for (const [text, count] of Object.entries(minutes)) assert.equal(parseDuration(text, "it"), count * 60_000);
  for (const text of ["6M", "1 month", "5", ""]) assert.throws(() => parseDuration(text, "it"));
});

Deno.test("a CI command is broken wherever its text is split", () => {
  const text = "   ::error::a\nb ##vso[c] ##[d] ##teamcity[e] std::f";
  for (let at = 0; at < text.length; at++) {
    const breaker = new LogCommandBreaker();
    const shown = breaker.push(text.slice(0, at)) + breaker.push(text.slice(at));
    assert.equal(shown, "   :: error::a\nb ##vso [c] ## [d] ##teamcity [e] std::f");
  }
});

Deno.test("CI commands in prose are inert in what is shown, and exact in the answer", async () => {
  await using box = sandbox();
  const prose = "::error::a ##vso[b]";
  for (const args of [say(prose), ["follow", "last"], ["wait", "last"], ["state", "last"], ["list", "--json"]]) {
    assert.doesNotMatch((await box.run(args)).stdout, /^\s*::error|##vso\[/m);
  }
  assert.equal((await box.run(["read", "last"])).stdout, `${prose}\n`);
});

Deno.test("a name means a run's own child, then the newest run, whatever files and their times say", async () => {
  await using box = sandbox();
  const inside = { env: { AGENT_STREAM_PARENT: box.record("boss") } };
  await box.run(say("mine", "--id", "z", "--name", "data"), inside);
  await box.run(say("theirs", "--id", "a", "--name", "data"));
  Deno.utimeSync(box.record("a", "header.json"), 1, 1);
  box.write("data/events.jsonl", "");
  assert.equal((await box.run(["read", "data"], inside)).stdout, "mine\n");
  for (const wanted of ["data", "last"]) assert.equal((await box.run(["read", wanted])).stdout, "theirs\n");
});

Deno.test("a ~ in AGENT_STREAM_HOME is the home folder", async () => {
  await using box = sandbox();
  await box.run(say("hi", "--id", "a"), { env: { AGENT_STREAM_HOME: "~/st" } });
  assert.match(box.read("home/st/runs/a/display.txt"), /hi/);
});

Deno.test("commands work in a deleted folder, and no agent starts elsewhere unasked", async () => {
  await using box = sandbox();
  const program = box.script("gone", `mkdir gone && cd gone && rmdir ../gone && "${executable()}" "$@"`);
  const stdin = JSON.stringify({ session_id: "s", hook_event_name: "SessionStart", source: "startup" });
  await box.run(["hook"], { program, stdin });
  assert.equal(JSON.parse((await box.run(["state", "last"], { program })).stdout).agent, "claude");
  assert.match((await box.run(say("hi"), { program })).stderr, /current folder has been deleted/);
  assert.match((await box.run(say("hi", "--cwd", box.dir), { program })).stdout, /^.*hi$/m);
});
