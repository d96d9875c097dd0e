import assert from "node:assert/strict";
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { fullScreenClaude } from "../recorder/interactive/full-screen.ts";
import { privateTmux } from "../recorder/interactive/seats.ts";

/** Two-way Claude. It edits a file, but for the smallest change it asks first. */
const CLAUDE = String.raw`
read -r task
case $task in *root\ cause*) me=b ;; *) me=a ;; esac
echo '{"type":"system","subtype":"init","session_id":"session-'$me'","tools":[]}'
case "$task $*" in
*--resume\ session-a*) said="Added a test beside $(ls fix-*)." ;;
*smallest*)
  echo '{"type":"control_request","request_id":"1","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"touch fix-a.txt"}}}'
  read -r reply
  case $reply in *'"allow"'*) touch fix-a.txt ;; esac
  echo '{"type":"control_request","request_id":"2","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"make test"}}}'
  read -r reply
  said="Made the small fix." ;;
*) touch fix-b.txt; said="Fixed the cause." ;;
esac
echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"'"$said"'"}'
cat >/dev/null`;

const CODEX = `
echo '{"type":"thread.started","thread_id":"thread"}'
echo '{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"The fault is in line 3."}}'
echo '{"type":"turn.completed","usage":{}}'`;

/** A boss that runs step-1, step-2 and so on as they appear, and leaves each one's output and status. */
const BOSS = `
n=1
while [ -d "$HOME" ] && [ ! -e "$HOME/finish" ]; do
  if [ -e "$HOME/step-$n" ]; then
    sh -e "$HOME/step-$n" >"$HOME/out-$n" 2>&1
    echo $? >"$HOME/status-$n"
    n=$((n + 1))
  else sleep 0.05; fi
done`;

function startBoss(box: Sandbox) {
  const running = box.spawn(["run", "--id", "boss", "--format", "text", "--", "sh", "-c", BOSS]);
  let steps = 0;
  return {
    async runs(script: string, expectedStatus = 0) {
      const step = ++steps;
      Deno.renameSync(box.write("home/next", script), box.path(`home/step-${step}`));
      const status = await eventually(() => box.read(`home/status-${step}`) || false, { timeoutMs: 120_000 });
      const output = box.read(`home/out-${step}`);
      assert.equal(Number(status), expectedStatus, script + output);
      return output;
    },
    finish() {
      box.write("home/finish", "");
      return running.wait();
    },
  };
}

Deno.test("skill prints a SKILL.md with front matter, and its help says where to save it", async () => {
  await using box = sandbox();
  assert.match((await box.run(["skill"])).stdout, /^---\nname: agent-stream\ndescription: [^:\n]{1,1024}\n---\n\n# /);
  assert.match((await box.run(["help", "skill"])).stdout, /skills\/agent-stream\/SKILL\.md/);
});

Deno.test("skill --install saves it for every agent, once, and keeps the user's own", async () => {
  await using box = sandbox();
  box.write("home/.claude/skills/agent-stream/SKILL.md", "my own");
  assert.match((await box.run(["skill", "--install"])).stdout, /^installed .*SKILL\.md\.old\ninstalled .*\n$/);
  const { stdout } = await box.run(["skill"]);
  for (const folder of [".claude", ".agents"]) {
    assert.equal(box.read(`home/${folder}/skills/agent-stream/SKILL.md`), stdout);
  }
  assert.match((await box.run(["skill", "--install"])).stdout, /^(.* is up to date\n){2}$/);
  assert.equal(box.read("home/.claude/skills/agent-stream/SKILL.md.old"), "my own");
});

Deno.test("--mine outside a run, and --after with no request's id, are refused", async () => {
  await using box = sandbox();
  for (
    const [line, cause] of [["list --mine", /not inside/], ["wait --mine", /not inside/], ["wait x --after 1", /r1/]]
  ) {
    const { code, stderr } = await box.run(line.split(" "));
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
});

Deno.test("the skill's commands, as written, drive a crew of three that is shown under its boss", async () => {
  await using box = sandbox();
  box.script("agent-stream", `exec '${executable()}' "$@"`);
  await using _tmux = privateTmux(box);
  box.script("claude", `case "$1" in --settings) ${fullScreenClaude()};; esac${CLAUDE}`);
  box.script("codex", CODEX);
  box.script("make", "ls fix-*.txt");
  box.write("home/.gitconfig", "[user]\nname = A\nemail = a@b.invalid\n");
  const shell = (script: string) => box.run(["-c", script], { program: "sh" });
  await shell("git init -q app && git -C app -c user.name=A -c user.email=a@b.invalid commit -q --allow-empty -m A");
  box.cwd = box.path("app");

  const skill = (await box.run(["skill"])).stdout;
  const blocks = [...skill.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, script]) => script!);
  const [start, wait, waitForPerson, explain, read, followUp, bringHome, interactive, peek, stop, ...untried] = blocks;
  assert.deepEqual(untried, []);

  const boss = startBoss(box);
  try {
    assert.equal((await boss.runs(start!)).trim().split("\n").length, 3);
    const asked = await boss.runs(wait!, 3);
    assert.match(asked, /^fix-a blocked: .*touch fix-a\.txt/ms);

    const table = (await box.run(["watch", "--once"], { env: { COLUMNS: "160" } })).stdout;
    const [bossRow, ...crew] = table.split("\n").filter((row) => / app · /.test(row));
    assert.match(bossRow!, / boss /, table);
    assert.deepEqual(crew.map((row) => row.match(/ (\S+) +[├└] app/)?.[1]).sort(), ["fix-a", "fix-b", "review"], table);

    const [approval] = asked.match(/agent-stream answer .*/)!;
    assert.match(await boss.runs(approval, 1), /approvals stay with the person/);
    assert.match(await boss.runs(explain!), /blocked/);
    await boss.runs("agent-stream wait fix-a --after r1 --timeout 1ms", 124);
    const [askedAgain, byPerson] = await Promise.all([boss.runs(waitForPerson!, 3), shell(approval)]);
    assert.equal(byPerson.code, 0, byPerson.stderr);
    assert.match(askedAgain, /make test.*--request r2/s);
    await shell(askedAgain.match(/agent-stream answer .*/)![0]);
    await boss.runs(wait!);

    const results = await boss.runs(read!);
    assert.match(results, /Made the small fix\..*Fixed the cause\..*The fault is in line 3\./s);
    assert.match(results, /diff --git a\/fix-a\.txt/);
    assert.equal((await shell("git status --porcelain")).stdout, "");

    assert.match(await boss.runs(followUp!), /^Added a test beside fix-a\.txt\.$/m);
    await box.run(["run", "--name", "stranger", "--format", "text", "--", "true"]);
    const mine = JSON.parse(await boss.runs("agent-stream list --mine --json"));
    assert.deepEqual(mine.map(({ name }) => name).sort(), ["fix-a", "fix-b", "review"]);
    await boss.runs(bringHome!);
    assert.equal((await shell("git ls-files")).stdout, "fix-a.txt\n");
    assert.match(await boss.runs(interactive!), /^Did: Read the tests and say which case is missing\.$/m);
    assert.match(await boss.runs(peek!), /Stand-in agent/);
    assert.equal(JSON.parse((await box.run(["state", "pair"])).stdout).parent, box.record("boss"));
    await boss.runs(stop!);
    assert.equal((await boss.finish()).code, 0);
  } finally {
    // Detached helpers are not the sandbox's children.
    await box.run(["stop", "fix-a", "fix-b", "review", "pair"]);
  }
});
