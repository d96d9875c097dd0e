#!/bin/sh
# Adds a record of each kind, as this version writes it, to fixtures/releases/.
# Run it once per release, after `deno task compile`. It needs Linux: the runs happen in namespaces of their own, so
# that the records name a made-up user and host.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
if [ "${1-}" != inside ]; then exec unshare --map-root-user --mount --uts "$project/scripts/release-fixtures.sh" inside; fi

version=$("$project/dist/agent-stream" --version | cut -d' ' -f2)
[ ! -e "$project/fixtures/releases/$version/runs" ] || { echo "$version has its fixtures already" >&2 && exit 1; }
# The project may itself be under /home, so it is reached through the working directory from here on.
cd "$project"
project=/proc/$$/cwd
mount -t tmpfs tmpfs /home
hostname laptop
(
  export HOME=/home/ada PATH=/home/ada/bin:/usr/bin:/bin
  unset AGENT_STREAM_HOME AGENT_STREAM_PARENT XDG_CONFIG_HOME XDG_CACHE_HOME
  mkdir -p ~/bin ~/calc
  cp "$project/dist/agent-stream" ~/bin
  cp -r "$project/fixtures/streams" ~/streams
  cd ~/calc
  git init -q -b main && git -c user.name=Ada -c user.email=ada@example.invalid commit -q --allow-empty -m Start
  runs=~/.agent-stream/runs
  run() { agent-stream run "$@" >/dev/null || true; }

  run --id json --agent claude --model opus "Add sub" -- cat ~/streams/claude/plan.jsonl
  run --id failed --agent pi --parent "$runs/json" -- cat ~/streams/pi/error-401.jsonl
  run --id text --format text -- printf '[stage] 1/2 load\n[metric] loss=0.5\nDone.\n'
  mkdir "$runs/caller" && echo '{"label": "From a caller"}' >"$runs/caller/header.json"
  run --dir "$runs/caller" --agent codex -- head -n 5 ~/streams/codex/plan.jsonl

  cat >~/bin/acp-agent <<'END'
#!/bin/sh
say() { read -r _ && printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$1" "$2"; }
say 1 '{"protocolVersion":1}' && say 2 '{"sessionId":"s1"}' && say 3 '{"stopReason":"end_turn"}'
END
  cat >~/bin/claude <<'END'
#!/bin/sh
read -r _ && head -n 4 ~/streams/claude/stdio-allow.jsonl
read -r _ && tail -n +5 ~/streams/claude/stdio-allow.jsonl && touch notes.txt
END
  chmod +x ~/bin/*
  run --id acp --agent acp "Say nothing" -- acp-agent
  run --id asked --name review --detach --worktree --permission ask --agent claude "Make notes.txt"
  agent-stream wait asked --until blocked && agent-stream answer asked allow && agent-stream wait asked
  continued=$(agent-stream send --detach asked "Once more")
  agent-stream wait "$continued" --until blocked && agent-stream stop "$continued"

  run --id crashed --detach --format text -- sleep 60
  kill -KILL "$(jq .pid "$runs/crashed/heartbeat.json")"
  agent-stream wait crashed --until crashed && agent-stream stop crashed

  cat >~/bin/interactive <<'END'
#!/usr/bin/env python3
import os, subprocess
for payload in open(os.path.expanduser("~/streams/claude-hooks/interactive.jsonl"), "rb"):
    subprocess.run(["agent-stream", "hook"], input=payload)
END
  chmod +x ~/bin/interactive && interactive

  out=$project/fixtures/releases/$version
  mkdir -p "$out"
  agent-stream list --json | jq 'map({key: .id, value: .health}) | from_entries' >"$out/healths.json"
  rm -f "$runs"/*/reserve.tmp
  cp -r "$runs" "$out/runs"
  sed -i "s/$(cat /proc/sys/kernel/random/boot_id)/00000000-0000-4000-8000-000000000000/" "$out"/runs/*/*.json
)
