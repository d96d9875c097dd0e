import assert from "node:assert/strict";
import { executable, projectRoot, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { type Terminal, terminal } from "../support/tmux.ts";
import { GATE, shell } from "./workers.ts";

/** A `claude` that replays a recording, and at its request waits for the answer and keeps it. */
async function startBlocked(box: Sandbox): Promise<AsyncDisposable> {
  const recording = `${projectRoot}/fixtures/streams/claude/stdio-allow.jsonl`;
  box.script(
    "claude",
    `sed '/"control_request"/q' '${recording}'
    while read -r line; do case $line in *control_response*) printf '%s\\n' "$line" >'${
      box.path("sent")
    }'; break; esac; done
    sed '1,/"control_request"/d' '${recording}'`,
  );
  const flags = ["--detach", "--id", "r", "--name", "notes", "--agent", "claude", "--permission", "ask"];
  const { code, stderr } = await box.run(["run", ...flags, "Take notes"]);
  assert.equal(code, 0, stderr);
  return { [Symbol.asyncDispose]: async () => void await box.run(["stop", "r"]) };
}

/** Presses a key as a person would: again after a pause, for as long as the dialog says that it came too soon. */
function confirm(term: Terminal, key: string, taken: RegExp): Promise<void> {
  return eventually(async () => {
    if (!taken.test(await term.capture())) await term.keys(key);
    assert.match(await term.capture(), taken);
  }, { intervalMs: 700 });
}

Deno.test("a blocked run is allowed from the fleet, but not by type-ahead or a paste", async () => {
  await using box = sandbox();
  await using _run = await startBlocked(box);
  await using term = await terminal(box, [executable(), "watch"], { columns: 100 });
  await term.waitFor("A answer");
  await term.type("Ay");
  await term.waitFor(/Answer notes[^]*permission request r1[^]*touch notes\.txt[^]*y allow/);
  await term.tmux("set-buffer", "y");
  await term.tmux("paste-buffer", "-p");
  await term.waitFor("pasted or typed ahead");
  assert.throws(() => box.read("sent"));
  await confirm(term, "y", /Sending|allowed r1/);
  await term.waitFor(/notes: allowed r1/);
  assert.match(await eventually(() => box.read("sent")), /"behavior":"allow"/);
});

Deno.test("a run is stopped from its own view, after the dialog says what will stop", async () => {
  await using box = sandbox();
  const run = box.spawn(shell("text", `echo compiling; ${GATE}`));
  await using term = await terminal(box, [executable(), "watch", "--theme", "plain"]);
  await term.waitFor(/compiling[^]*X stop/);
  await term.keys("Enter");
  await term.waitFor(/following.*X stop/);
  await term.keys("A");
  await term.waitFor("nothing to answer");
  await term.keys("X");
  await term.waitFor(/machine +this one[^]*every process it started[^]*y stop it/);
  await confirm(term, "y", /Stopping|: stopped/);
  await term.waitFor(/cancelled[^]*: stopped/);
  await run.wait();
});

sshTest("on the board, a run shows its request and is denied with a message over ssh", async () => {
  await using box = sandbox();
  await using sshd = await new Sshd().start();
  await using _run = await startBlocked(box);
  const machines = [{ name: "far", root: `${box.streamHome}/runs`, bin: executable() }];
  const file = box.write("board.json", JSON.stringify({ machines }));
  await using term = await terminal(box, [executable(), "board", file], { env: sshd.env });
  await term.waitFor("A answer");
  await term.keys("Enter");
  await term.waitFor(/permission request r1 ─[^]*touch notes\.txt[^]*A answer/);
  await term.keys("A");
  await term.waitFor(/Answer far:notes[^]*machine +far[^]*m deny with/);
  await confirm(term, "m", /tell the agent/);
  await term.type("don't, use $TMP");
  await term.waitFor("> don't, use $TMP");
  await confirm(term, "Enter", /Sending|denied r1/);
  await term.waitFor("far:notes: denied r1");
  assert.match(await eventually(() => box.read("sent")), /"behavior":"deny".*don't, use \$TMP/);
});
