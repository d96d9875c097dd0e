import { STAND_INS } from "../../support/macos.ts";
import assert from "node:assert/strict";
import { macos } from "../../../src/base/system/macos.ts";
import { eventually } from "../../support/eventually.ts";
import { sshTest, whereIs } from "../../support/sshd.ts";
import { endedState, openState } from "../records.ts";
import { entries, type Far, far, LOGIN, rows, SOUND } from "./far.ts";

const ODD = `it's "a" $(touch made) \`touch made\` \\n *é;`;

function snapshot(server: Far): string {
  const args = [server.home, "-exec", "ls", "-ldi", "{}", "+"];
  return new TextDecoder().decode(new Deno.Command("find", { args }).outputSync().stdout);
}

/** Everything that the scripts do, on awkward names, leaving the far side as it was. */
async function exercise(server: Far, recorder: object = {}): Promise<void> {
  server.root = `${server.home}/-${ODD}`;
  server.plantOpen(ODD, recorder);
  server.plantOpen("dead", { ...recorder, started: "long ago" });
  server.plantOpen("rebooted", { ...recorder, boot: "earlier" });
  server.plantOpen("quiet", { ...recorder, silent_s: 400, inactive_s: 400 });
  server.write("-n/state.json", JSON.stringify(endedState("-n", "failed", 0, { task: "é\\n %s" }), null, 2));
  server.write("half/state.json", '{"schema":');
  server.write("link/other", "");
  Deno.symlinkSync("../-n/state.json", `${server.root}/link/state.json`);
  Deno.symlinkSync("../-n/state.json", `${server.root}/link/display.txt`);
  server.write(`${ODD}/display.txt`, "one\n\0two\nthree");
  const before = snapshot(server);

  const lookout = server.watch({ root: `~/-${ODD}` });
  const fixed = ["-n failed", "dead crashed", "half unknown", "link unknown", "quiet stalled", "rebooted crashed"];
  for (const _ of ["first", "again"]) assert.deepEqual(await rows(lookout), [...fixed, `${ODD} working`].sort());
  assert.equal(entries(lookout).find(({ id }) => id === "-n")!.state!.task, "é\\n %s");
  const read = async (id: string, offset: number, length: number) => {
    const part = await lookout.machine.read(`${server.root}/${id}`, "display", offset, length);
    return part && [part.size, new TextDecoder().decode(part.bytes)];
  };
  assert.deepEqual(await read(ODD, 4, 5), [14, "\0two\n"]);
  assert.deepEqual(await read(ODD, -5, 100), [14, "three"]);
  assert.deepEqual(await read(ODD, 99, 100), [14, ""]);
  assert.deepEqual([await read("link", 0, 9), await read("dead", 0, 9)], [null, null]);
  assert.equal(snapshot(server), before);

  server.write(`${ODD}/state.json`, endedState(ODD, "success"));
  Deno.removeSync(`${server.root}/-n`, { recursive: true });
  assert.deepEqual(await rows(lookout), [...fixed.slice(1), `${ODD} done`].sort());
}

for (const shell of ["dash", "bash"]) {
  sshTest(`the scripts work under ${shell}`, async () => {
    await using server = await far();
    server.loginWith(`exec ${whereIs(shell)}`);
    await exercise(server);
  }, shell);
}

sshTest("the scripts work with nothing but busybox", async () => {
  await using server = await far();
  const tools = `${server.dir}/busybox`;
  Deno.mkdirSync(tools);
  new Deno.Command("busybox", { args: ["--install", "-s", tools] }).outputSync();
  server.loginWith(`PATH=${tools} exec ${tools}/sh`);
  await exercise(server);
}, "busybox");

for (const shell of ["fish", "tcsh"]) {
  sshTest(`${shell} will do as the login shell`, async () => {
    await using server = await far();
    server.loginWith(LOGIN.replace("/bin/sh", whereIs(shell)!));
    const lookout = server.watch();
    assert.deepEqual([await rows(lookout), await rows(lookout)], [SOUND, SOUND]);
  }, shell);
}

if (Deno.build.os === "linux") {
  sshTest("the scripts work with stand-ins for the stat, ps and sysctl of macOS", async () => {
    await using server = await far();
    server.tool("sysctl", '[ "$*" = "-n kern.bootsessionuuid" ] && echo MAC-BOOT');
    server.tool("ioreg", `MAC_ID=THIS-MAC exec ${STAND_INS}/ioreg "$@"`);
    const tools = server.tool(
      "stat",
      `[ "$1 $2" = "-f %Sp %m %z %i.%c %N" ] || { echo "stat: illegal option" >&2; exit 1; }
shift 2; exec ${whereIs("stat")} -c '%A %Y %s %i.%Z %n' "$@"`,
    );
    // procps takes the same options as the ps of macOS.
    server.loginWith(`sed -u 's|/proc/|/no-proc/|g' | TZ=JST-9 PATH=${tools}:$PATH sh`);
    await exercise(server, { boot: "MAC-BOOT", namespace: "", started: macos().processes.get(Deno.pid)!.started });

    // The id is asked for once, and still counts in later polls.
    const lookout = server.watch({ root: server.root });
    await lookout.poll();
    server.plantOpen("renamed", { boot: "EARLIER", namespace: "", host: "dhcp-7", machine_id: "THIS-MAC" });
    assert.ok((await rows(lookout)).includes("renamed crashed"));
  });
}

sshTest("a state that is rewritten in place within one second is not missed", async () => {
  await using server = await far();
  const lookout = server.watch();
  const second = new Date(Date.now() + 5000);
  for (const task of ["one", "two"]) {
    Deno.writeTextFileSync(`${server.root}/open/state.json`, JSON.stringify(openState("open", { task })));
    Deno.utimeSync(`${server.root}/open/state.json`, second, second);
    await lookout.poll();
    assert.equal(lookout.live[0].state!.task, task);
  }
});

sshTest("a poll with no change moves under 2 KB, and starts as many processes for 500 records as for 2", async () => {
  await using server = await far();
  const log = (name: string) => `${server.dir}/${name}.log`;
  const names = ["awk", "cat", "cksum", "date", "find", "head", "ps", "readlink", "sed", "stat", "sysctl", "uname"];
  for (const name of names) server.tool(name, `echo ${name} >>${log("tools")}; exec ${whereIs(name)} "$@"`);
  const tee = `${whereIs("tee")} -a ${log("bytes")}`;
  server.loginWith(`${tee} | PATH=${server.dir}/tools /bin/sh | ${tee}`);
  const quietPoll = async (records: number) => {
    const lookout = server.watch();
    await lookout.poll();
    for (const name of ["tools", "bytes"]) Deno.writeTextFileSync(log(name), "");
    assert.equal((await rows(lookout)).length, records);
    const bytes = await eventually(() => {
      const text = Deno.readTextFileSync(log("bytes"));
      return /\n>\w+\n$/.test(text) && text.length;
    });
    const heartbeat = Deno.statSync(`${server.root}/open/heartbeat.json`).size;
    assert.ok(bytes - heartbeat < 2048, `${bytes - heartbeat} bytes`);
    return Deno.readTextFileSync(log("tools")).split("\n").sort();
  };
  const few = await quietPoll(2);
  for (let n = 2; n < 500; n++) server.write(`r${n}/state.json`, endedState(`r${n}`, "success"), 5000);
  assert.deepEqual(await quietPoll(500), few);
}, "tee");
