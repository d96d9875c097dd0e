import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import config from "../../deno.json" with { type: "json" };
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

const VERSION = { code: 0, stdout: `agent-stream ${config.version}\n`, stderr: "" };

function isSelfUnpacking() {
  using file = Deno.openSync(executable());
  const start = Buffer.alloc(100);
  file.readSync(start);
  return start.includes("self-unpacking");
}

/** A binary from `deno compile` has no cache to test. */
const launcher = { ignore: !isSelfUnpacking() };

/** A PATH of basic tools, without Deno or Node. */
async function barePath(box: Sandbox) {
  const tools = "cat chmod env gzip head id mkdir mktemp mv ps rm sed sh tail tar";
  const link = `mkdir bare && for tool in ${tools}; do ln -s "$(command -v $tool)" bare/; done`;
  assert.equal((await box.run(["-c", link], { program: "sh" })).code, 0);
  return box.path("bare");
}

Deno.test("a lone copy runs a worker with no Deno on PATH, also when its first starts race", async () => {
  await using box = sandbox();
  const program = box.path("my tools/agent-stream");
  Deno.mkdirSync(box.path("my tools"));
  assert.equal((await box.run([executable(), program], { program: "cp" })).code, 0);
  const options = { program, env: { PATH: await barePath(box), XDG_CACHE_HOME: undefined } };
  const starts = await Promise.all([1, 2, 3, 4].map(() => box.run(["--version"], options)));
  assert.deepEqual(starts, Array(4).fill(VERSION));
  const run = await box.run(["run", "--agent", "text", "--", "sh", "-c", "echo made-$((6 * 7))"], options);
  assert.equal(run.code, 0, run.stderr);
  assert.match(run.stdout, /made-42/);
});

Deno.test("it starts through a relative symbolic link", async () => {
  await using box = sandbox();
  Deno.symlinkSync(executable(), box.path("link"));
  assert.deepEqual(await box.run(["-c", "./link --version"], { program: "sh" }), VERSION);
});

Deno.test("the configuration files of the user's project are not read", async () => {
  await using box = sandbox();
  for (const name of ["deno.json", "deno.lock", "package.json", "tsconfig.json"]) box.write(name, "{ broken");
  assert.deepEqual(await box.run(["--version"]), VERSION);
});

Deno.test("a worker gets the caller's environment and nothing of the launcher's", launcher, async () => {
  await using box = sandbox();
  const env = {
    PATH: await barePath(box),
    DENO_DIR: `/it's "$mine"`,
    DENO_NO_UPDATE_CHECK: "",
    DENO_V8_FLAGS: "--no-such-flag",
    NODE_OPTIONS: "--require=/no/such/file.js",
  };
  const { code, stderr } = await box.run(["run", "--agent", "text", "--id", "r", "--", "env"], { env });
  assert.equal(code, 0, stderr);
  const setByShells = /^(PWD|OLDPWD|SHLVL|_|__CF_USER_TEXT_ENCODING)=/;
  const seen = box.read(box.record("r", "log.txt")).trimEnd().split("\n").filter((line) => !setByShells.test(line));
  const setByRecorder = {
    AGENT_STREAM_PARENT: box.record("r"),
    AGENT_STREAM_TREE: seen.join("\n").match(/^AGENT_STREAM_TREE=(.+)/m)?.[1],
    run: box.record("r"),
  };
  const expected = box.environment({ ...env, ...setByRecorder });
  assert.deepEqual(seen.sort(), Object.entries(expected).map((pair) => pair.join("=")).sort());
});

Deno.test("a warm start needs no other program", launcher, async () => {
  await using box = sandbox();
  await box.run(["--version"]);
  assert.deepEqual(await box.run(["--version"], { env: { PATH: box.path("nowhere") } }), VERSION);
});

Deno.test("without a home it unpacks privately, leaves stdin alone and mends a cleaned cache", launcher, async () => {
  await using box = sandbox();
  const env = { HOME: undefined, XDG_CACHE_HOME: undefined, TMPDIR: box.dir };
  const first = await box.run(["render", "text"], { env, stdin: "every byte\n" });
  assert.deepEqual(first, { code: 0, stdout: "every byte\n", stderr: "" });
  const cache = box.path(`agent-stream-${Deno.uid()}`);
  assert.equal(Deno.statSync(cache).mode! & 0o777, 0o700);
  const app = [...Deno.readDirSync(cache)].find((entry) => entry.name.startsWith("app-"))!;
  Deno.removeSync(`${cache}/${app.name}/main.js`);
  assert.deepEqual(await box.run(["--version"], { env }), VERSION);
});

Deno.test("with nowhere safe to unpack, one line says what to set", launcher, async () => {
  await using box = sandbox();
  Deno.symlinkSync(box.home, box.path(`agent-stream-${Deno.uid()}`));
  const env = { XDG_CACHE_HOME: box.write("a-file", ""), TMPDIR: box.dir };
  const { code, stderr } = await box.run(["--version"], { env });
  assert.equal(code, 126);
  assert.match(stderr, /^agent-stream: cannot unpack into .*a-file.*Set XDG_CACHE_HOME.*\n$/);
  assert.deepEqual([...Deno.readDirSync(box.home)], []);
});

Deno.test("a copy that was cut short says so and leaves no half-unpacked runtime", launcher, async () => {
  await using box = sandbox();
  const program = box.write("short", Deno.readFileSync(executable()).subarray(0, 2e6));
  const env = { XDG_CACHE_HOME: box.path("cache"), TMPDIR: box.dir };
  const { code, stderr } = await box.run([program, "--version"], { program: "sh", env });
  assert.equal(code, 126);
  assert.match(stderr, /^agent-stream: cannot unpack .*copy it again\.\n$/);
  assert.equal((await box.run(["cache", "-type", "f"], { program: "find" })).stdout, "");
});

Deno.test("a first start removes old builds, but none that runs or was used lately", launcher, async () => {
  await using box = sandbox();
  for (const name of ["app-old", "app-running", "app-recent", "runtime-old"]) {
    const file = box.write(`cache/agent-stream/${name}/used`, "");
    if (name !== "app-recent") { for (const path of [file, `${file.slice(0, -5)}`]) Deno.utimeSync(path, 1e9, 1e9); }
  }
  const running = box.spawn(["-c", "echo up; read x", box.path("cache/agent-stream/app-running/main.js")], {
    program: "sh",
    openStdin: true,
  });
  await eventually(() => running.stdout === "up\n");
  await box.run(["--version"], { env: { XDG_CACHE_HOME: box.path("cache") } });
  const left = [...Deno.readDirSync(box.path("cache/agent-stream"))].map(({ name }) => name).sort().filter((name) =>
    !/-[\da-f]{16}$/.test(name)
  );
  assert.deepEqual(left, ["app-recent", "app-running"]);
});
