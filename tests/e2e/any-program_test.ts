/** Seats whose program is no known agent: plain shell scripts in real tmux windows. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertRebuilds, becomes, listed, privateTmux } from "../recorder/interactive/seats.ts";
import { Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { terminal } from "../support/tmux.ts";

const osc = (body: string, end = "\\033\\\\") => `printf '\\033]7501;${body}${end}'`;

/** A seat that runs `start`, then each command that it is told, and keeps whatever is typed at it. */
async function standIn(start = ":") {
  const box = new Sandbox();
  const tmux = privateTmux(box);
  const [orders, typed] = [box.path("orders"), box.path("typed")];
  await box.run([orders], { program: "mkfifo" });
  const script = `${start}\ncat </dev/tty >${typed} &\nwhile read -r order; do eval "$order"; done <>${orders}\n`;
  const command = ["sh", box.write("program.sh", `stty -icanon\n${script}`)];
  const up = async () => assert.equal((await tmux.up({ name: "any", command })).code, 0);
  await up();
  const heartbeat = (id: string) => JSON.parse(box.read(box.record(id, "heartbeat.json")));
  return {
    ...{ box, tmux, up, heartbeat },
    tell: (order: string) => Deno.writeTextFile(orders, `${order}\n`),
    async refusesSend() {
      assert.equal((await box.run(["send", "any", "y"])).code, 1);
      // Whatever `send` had typed would come before this.
      await tmux.run("send-keys", "-l", ".");
      await eventually(() => existsSync(typed) && box.read(typed).endsWith("."));
      assert.match(box.read(typed), /^\.+$/);
    },
    async killSidecar(id: string) {
      const { pid } = heartbeat(id).stand_in.minder;
      Deno.kill(pid, "SIGKILL");
      await eventually(async () =>
        !/^[^Z]/.test((await box.run(["-o", "stat=", "-p", `${pid}`], { program: "ps" })).stdout.trim())
      );
      return pid;
    },
    async [Symbol.asyncDispose]() {
      await box.run(["stop", "any"]);
      await tmux[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
    },
  };
}

Deno.test("a program's status reports give its health, from its first byte and however they are written", async () => {
  await using seat = await standIn(osc("state=idle"));
  const { box, tell } = seat;
  const { id, state } = await becomes(box, "idle");
  assert.equal(state.source, "terminal");
  await seat.refusesSend();
  await tell(osc("state=working:app=make", "\\007"));
  await becomes(box, "working");
  await seat.refusesSend();
  const pieces = ["\\033", "]75", "01;state=blo", `cked:kind=permission:msg=${btoa("Apply 3 changes?")}\\033`, "\\\\"];
  await tell(pieces.map((piece) => `printf '${piece}'`).join("; sleep 0.05; "));
  assert.match((await becomes(box, "blocked")).reason, /permission: Apply 3 changes\?/);
  await seat.refusesSend();
  assert.equal((await box.run(["answer", "any", "allow"])).code, 1);
  await tell(osc("state=done"));
  assert.equal((await becomes(box, "idle")).state.result.kind, "success");
  await tell(osc(`state=error:msg=${btoa("No space left")}`));
  assert.match((await becomes(box, "failed")).reason, /No space left/);
  await tell(osc("state=clear"));
  await becomes(box, "unknown");
  await seat.refusesSend();
  await tell(osc("state=working"));
  await becomes(box, "working");
  await tell(`${osc("state=blocked:id=deploy/eu")}; ${osc("state=working")}`);
  await becomes(box, "blocked");
  await tell(osc("state=clear:id=deploy"));
  await becomes(box, "working");
  await assertRebuilds(box, id);
});

Deno.test("a spinner that burns CPU is unknown, and stalled once it has said that it works", async () => {
  await using seat = await standIn();
  const { box, tell, heartbeat } = seat;
  const { id } = await becomes(box, "unknown");
  await seat.killSidecar(id);
  const header = JSON.parse(box.read(box.record(id, "header.json")));
  box.write(box.record(id, "header.json"), JSON.stringify({ ...header, spec: { ...header.spec, stallAfterMs: 2000 } }));
  await seat.up();
  const spin = (flag: string) =>
    `until test -e ${box.path(flag)}; do i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; printf '\\r|'; done`;
  await tell(`${spin("next")}; ${osc("state=working")}; ${spin("end")}`);
  await eventually(() => heartbeat(id).stall_after_s === 2 && heartbeat(id).beat > 0);
  await becomes(box, "unknown");
  box.write("next", "");
  await becomes(box, "stalled");
  await seat.refusesSend();
});

Deno.test("a question about trust is blocked while it shows, and then unknown again", async () => {
  await using seat = await standIn("echo 'Do you trust this folder?'");
  const { box } = seat;
  assert.equal((await becomes(box, "blocked")).state.source, "screen");
  await seat.refusesSend();
  await seat.tell("printf '\\033[2J\\033[HReady.'");
  assert.deepEqual((await becomes(box, "unknown")).state.requests, []);
  await seat.refusesSend();
});

Deno.test("a seat whose sidecar is killed does not stay calm, and fleet up gives it another", async () => {
  await using seat = await standIn(osc("state=idle"));
  const { box, heartbeat } = seat;
  const { id } = await becomes(box, "idle");
  await eventually(() => heartbeat(id).stand_in.polled);
  const killed = await seat.killSidecar(id);
  await seat.tell(osc("state=working"));
  assert.match((await listed(box))[0].reason, /Nothing watches it/, "at the very first look");
  await becomes(box, "unknown");
  await seat.refusesSend();
  // What a sidecar that is killed in its first moments leaves behind.
  await box.run([box.record(id, "terminal.pipe")], { program: "mkfifo" });
  await seat.up();
  await eventually(() => heartbeat(id).stand_in.minder.pid !== killed);
  assert.match((await becomes(box, "unknown")).reason, /does not report/, "what it last said is not believed");
  await eventually(async () => {
    await seat.tell(osc("state=done"));
    return box.read(box.record(id, "state.json")).includes('"success"');
  }, { intervalMs: 300 });
  assert.equal((await becomes(box, "idle")).id, id);
});

Deno.test("a window is 120 by 40, also after a smaller client has left", async () => {
  await using seat = await standIn();
  const { box, tmux } = seat;
  const size = () => tmux.run("display-message", "-p", "#{window_width}x#{window_height}");
  assert.equal(await size(), "120x40");
  const socket = await tmux.run("display-message", "-p", "#{socket_path}");
  await using client = await terminal(box, ["env", "-u", "TMUX", "tmux", "-S", socket, "attach"]);
  await client.resize(50, 16);
  await eventually(async () => assert.equal(await size(), "50x15"));
  await tmux.run("detach-client", "-s", "agent-stream");
  await eventually(async () => assert.equal(await size(), "120x40"));
});
