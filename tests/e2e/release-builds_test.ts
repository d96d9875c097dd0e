import assert from "node:assert/strict";
import { checkContents, emulateArm64, findQemu } from "../../scripts/check-build.ts";
import { findPlatform } from "../../scripts/platforms.ts";
import { output, version } from "../../scripts/project.ts";
import { sandbox } from "../support/cli.ts";

const release = (args: string[], env = {}) => output(Deno.execPath(), ["task", "release", ...args], { env });

Deno.test("a release holds a checked build for each platform asked for", async (t) => {
  await using box = sandbox();
  box.write("out/agent-stream-macos-x64", "from an earlier release");
  await release(["--offline", "--dir", box.path("out"), "linux-arm64", "macos-arm64"]);
  const names = [...Deno.readDirSync(box.path("out"))].map(({ name }) => name).sort();
  assert.deepEqual(names, ["SHA256SUMS", "agent-stream-linux-arm64", "agent-stream-macos-arm64"]);
  const sums = await box.run(["-c", "sha256sum -c SHA256SUMS || shasum -a 256 -c SHA256SUMS"], {
    program: "sh",
    cwd: "out",
  });
  assert.equal(sums.stdout, "agent-stream-linux-arm64: OK\nagent-stream-macos-arm64: OK\n");
  const mac = box.path("out/agent-stream-macos-arm64");

  await t.step("a runtime for another CPU fails the check", async () => {
    await assert.rejects(checkContents(mac, findPlatform("macos-x64")), /holds a runtime for macos-arm64/);
  });

  const ignore = !findQemu() && !Deno.env.get("CI");
  if (ignore) console.warn("Skipped: needs qemu-user-static and libgcc-s1-arm64-cross.");
  await t.step({
    name: "the Linux arm64 build records a worker under qemu",
    ignore,
    async fn() {
      const emulated = await emulateArm64(box.path("out/agent-stream-linux-arm64"), box.dir);
      const run = await box.run(
        ["run", "--agent", "text", "--id", "r", "--", "sh", "-c", "echo made-$((6 * 7))"],
        emulated,
      );
      assert.equal(run.code, 0, run.stderr);
      assert.match(box.read(box.record("r", "log.txt")), /made-42/);
    },
  });

  await t.step("the wrong system or CPU is told which file to use, and nothing is unpacked", async () => {
    for (
      const [uname, told] of [
        ["Linux x86_64", "linux-x64. Use agent-stream-linux-x64."],
        ["Darwin x86_64", "macos-x64. Use agent-stream-macos-x64."],
        ["FreeBSD amd64", "FreeBSD amd64. There are builds only for Linux and macOS, on x64 and arm64."],
      ]
    ) {
      box.script("uname", `echo ${uname}`);
      box.script("sysctl", "exit 1");
      const outcome = await box.run(["--version"], { program: mac, env: { XDG_CACHE_HOME: box.path("unused") } });
      const stderr = `agent-stream: this file is built for macos-arm64, but this machine is ${told}\n`;
      assert.deepEqual(outcome, { code: 126, stdout: "", stderr });
    }
    assert.throws(() => Deno.statSync(box.path("unused")), Deno.errors.NotFound);
  });
});

Deno.test("a build that is plain Deno is refused, whether or not it can be run here", async () => {
  await using box = sandbox();
  const platform = findPlatform(Deno.build.target);
  const refusal = new RegExp(`answered --version with "deno .*not "agent-stream ${version}"`);
  await assert.rejects(release(["--dir", box.path("out"), platform.name], { DENORT_BIN: Deno.execPath() }), refusal);
  assert.deepEqual([...Deno.readDirSync(box.path("out"))], []);

  const carrier = box.write("carrier", Deno.readFileSync(Deno.execPath()));
  Deno.writeTextFileSync(carrier, "AGENT_STREAM_HOME", { append: true });
  await assert.rejects(checkContents(carrier, platform), /is plain Deno/);
});

Deno.test("an unknown platform is refused with the known ones", async () => {
  await assert.rejects(release(["windows"]), /no build for "windows"\. Choose from linux-x64, linux-arm64, macos-x64/);
});
