// The runs of `serve --demo`. Each worker is a shell script, so real recorders tell, judge and steer them.
import type { RunSpec } from "../../model/run-spec.ts";

export interface DemoRun {
  machine: string;
  spec: RunSpec & { name: string };
  /** What happens to it once it has started. */
  fate?: "crash" | "stop";
}

/** The program that a follow-up prompt starts, and that the stand-in must therefore replace on the PATH. */
export const STAND_IN_NAME = "claude";

/** `pause` also ends a worker whose demo has gone. */
const PRELUDE = String.raw`
pause() { sleep "$1"; kill -0 "$DEMO_PID" 2>/dev/null || exit 1; }
`;

/** Speaks Claude's protocol, and picks its part by the words of its task. */
export const STAND_IN: string = String.raw`#!/bin/sh
${PRELUDE}
case "$*" in *--input-format*) read -r task;; *) task=$*;; esac
n=0
block() { n=$((n + 1)); printf '{"type":"assistant","message":{"id":"m%s","content":[%s]}}\n' $n "$1"; }
say() { block '{"type":"text","text":"'"$1"'"}'; }
call() { block '{"type":"tool_use","id":"t'$((n + 1))'","name":"'"$1"'","input":'"$2"'}'; }
result() { printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t%s","is_error":%s,"content":"%s"}]}}\n' $n "$1" "$2"; }
tool() { call "$1" "$2"; result false ok; }
plan() {
  at=$1 todos= i=0; shift
  for item; do
    i=$((i + 1)) status=pending
    [ $i -lt $at ] && status=completed; [ $i -eq $at ] && status=in_progress
    todos="$todos"'{"content":"'"$item"'","status":"'$status'"},'
  done
  tool TodoWrite '{"todos":['"$(printf %s "$todos" | sed 's/,$//')"']}'
}
ask() {
  call "$1" "$2"
  printf '{"type":"control_request","request_id":"q%s","request":{"subtype":"can_use_tool","tool_use_id":"t%s","tool_name":"%s","input":%s}}\n' $n $n "$1" "$2"
  read -r reply || exit 1
  case $reply in *'"subtype":"interrupt"'*) exit 1;; *'"behavior":"allow"'*) result false ok;; *) result true Denied; return 1;; esac
}
finish() {
  say "$2"
  printf '{"type":"result","subtype":"success","is_error":false,"num_turns":%s,"session_id":"demo","total_cost_usd":%s,"result":"%s"}\n' $n "$1" "$2"
}
echo '{"type":"system","subtype":"init","session_id":"demo","model":"demo-model","tools":[]}'
case $task in
  *"orders table"*)
    steps() { plan $1 "Read the schema" "Write the migration" "Apply it to staging" "Check the row counts"; }
    tool Read '{"file_path":"db/schema.sql"}'; tool Write '{"file_path":"db/0042_split_orders.sql"}'; steps 3
    say "The migration is written, and passes on a copy. Staging is next."
    while :; do
      if ask Bash '{"command":"psql staging --single-transaction -f db/0042_split_orders.sql","description":"Apply the migration to staging"}'
      then steps 4; say "Applied. I am comparing the row counts."
      else say "I have left staging alone, and will try the copy again."; fi
      for table in orders order_lines refunds invoices; do pause 5; tool Bash '{"command":"bin/count-rows '$table'"}'; done
      steps 3
    done;;
  *"session store"*)
    plan 2 "Find every use of the store" "Choose its replacement" "Move the sessions"
    tool Grep '{"pattern":"SessionStore"}'
    ask AskUserQuestion '{"questions":[{"question":"Where should sessions live from now on?","options":[{"label":"Postgres"},{"label":"Redis"}]}]}'
    plan 3 "Find every use of the store" "Choose its replacement" "Move the sessions"; pause 4
    tool Edit '{"file_path":"src/sessions.ts"}'; pause 4
    plan 4 "Find every use of the store" "Choose its replacement" "Move the sessions"
    finish 0.87 "Sessions now survive a restart.";;
  *"rounding"*)
    tool Read '{"file_path":"total.js"}'
    printf '%s\n' 'export function total(lines) {' '  const cents = lines.map((line) => Math.round(line.price * 100) * line.count);' '  return cents.reduce((sum, each) => sum + each, 0) / 100;' '}' > total.js
    tool Edit '{"file_path":"total.js"}'; plan 3 "Reproduce the lost cent" "Add up in cents"
    finish 0.42 '## Fixed\n\nTotals were added up as floats, so **0.10 + 0.20** came out wrong.\n\n- Prices become cents first\n- The sum is divided once, at the end';;
  *) tool Read '{"file_path":"README.md"}'; pause 3; finish 1.05 "This is the demo, so I have only pretended to do that.";;
esac
case "$*" in *--input-format*) cat > /dev/null;; esac
`;

/** The one file of the demo's repository, before the run that fixes it. */
export const PROJECT_FILE = {
  name: "total.js",
  text: "export function total(lines) {\n  return lines.reduce((sum, line) => sum + line.price * line.count, 0);\n}\n",
};

const TRAINING = String.raw`
echo '[todo] 1/3 done Clean the click logs'; echo '[todo] 2/3 active Train the ranker'; echo '[todo] 3/3 pending Compare with last week'
i=0
while :; do
  i=$((i + 1))
  awk -v i=$i 'BEGIN { srand(i); e = (i - 1) % 200 + 1
    printf "[stage] %d/200 epoch\n[metric] loss=%.3f\n[metric] recall=%.1f %%\n", e, 0.2 + 9 / (e + 4) + rand() / 12, 93 - 300 / (e + 6) + rand()
    printf "[usage] input=%d output=%d cost_usd=%.2f\n", 9000 * i, 400 * i, 1.9 + i / 100 }'
  [ $i -lt 24 ] || pause 3
done`;

const PORTING = String.raw`
spent=60
while :; do
  at=0
  for part in cart search checkout account admin; do
    at=$((at + 1)) i=0
    for each in cart search checkout account admin; do
      i=$((i + 1)) status=pending
      [ $i -lt $at ] && status=done; [ $i -eq $at ] && status=active
      echo "[todo] $i/5 $status Port the $each tests"
    done
    echo "The $part tests still use the old runner."
    for step in "Read tests/$part.js" "Edit tests/$part.js" "Bash npm test -- $part"; do
      spent=$((spent + 1)); printf '[usage] cost_usd=%d.%02d\n' $((spent / 100)) $((spent % 100))
      echo "[tool] $step"; [ $spent -lt 67 ] || pause 3; echo "[done] $(echo "$step" | cut -d' ' -f1)"
    done
  done
done`;

const REST = "while :; do pause 5; done";

/** `standIn` is where `STAND_IN` has been saved. */
export function demoCast(standIn: string): DemoRun[] {
  const talking = (name: string, project: string, task: string, more: RunSpec = {}): DemoRun["spec"] => {
    const command = ["sh", standIn, "--input-format"];
    return { name, project, task, agent: "claude", permission: "ask", command, ...more };
  };
  // These name no session, so nothing can ever start the agent that they are labelled with.
  const scripted = (name: string, agent: string, project: string, task: string, script: string): DemoRun["spec"] => (
    { name, agent, project, task, format: "text", command: ["sh", "-c", PRELUDE + script] }
  );
  const lines = (...all: string[]): string => all.map((line) => `echo '${line}'\n`).join("");
  return [
    { machine: "studio", spec: talking("migrate", "shop", "Split the orders table") },
    { machine: "laptop", spec: talking("sessions", "accounts", "Replace the session store") },
    { machine: "laptop", spec: talking("rounding", "shop", "Fix the rounding of totals", { worktree: true }) },
    { machine: "studio", spec: scripted("ranker", "codex", "search", "Train a better ranker", TRAINING) },
    { machine: "laptop", spec: scripted("port-tests", "opencode", "shop", "Port the tests", PORTING) },
    {
      machine: "mini",
      spec: {
        ...scripted(
          "upgrade",
          "gemini",
          "accounts",
          "Upgrade the dependencies",
          // A loop of sleeps would count as activity.
          `${lines("[todo] 1/2 active Install", "[todo] 2/2 pending Test", "[tool] Bash npm install")}sleep 43200`,
        ),
        stallAfterMs: 3000,
      },
    },
    {
      machine: "mini",
      spec: scripted(
        "guide",
        "pi",
        "docs",
        "Proofread the guide",
        lines("Chapter one is done. Shall I go on?", "[usage] cost_usd=0.18", "[run] result success", "[idle]") + REST,
      ),
    },
    {
      machine: "mini",
      spec: scripted(
        "release",
        "copilot",
        "shop",
        "Build the release",
        lines("[tool] Bash make dist", "[error] Bash: no space left", "[error] result error: the disk is full") +
          "exit 1",
      ),
    },
    {
      machine: "studio",
      spec: scripted("reindex", "codex", "search", "Rebuild the index", lines("[stage] 3/8 shards") + REST),
      fate: "crash",
    },
    {
      machine: "laptop",
      spec: scripted("dark-mode", "gemini", "docs", "Try a dark theme", lines("[tool] Read site.css") + REST),
      fate: "stop",
    },
  ];
}
