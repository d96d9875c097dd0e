/** The npm package, installed as a user would, from a packed file and from git. */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { exists, installTools, output, version } from "../../scripts/project.ts";
import { present, render } from "../../src/mod.ts";
import { projectRoot, type Sandbox, sandbox } from "../support/cli.ts";
import { STREAMS } from "../support/recordings.ts";
import { Sshd, whereIs } from "../support/sshd.ts";

const PLAN = `${STREAMS}/claude/plan.jsonl`;

const USES_LIBRARY = `import { present, render, type RunState, track } from "agent-stream";

export async function narrate(bytes: Uint8Array<ArrayBuffer>, env: Record<string, string>) {
  const activities = () => new Blob([bytes]).stream().pipeThrough(render("claude-json"));
  let pane = "";
  let last: RunState | undefined;
  for await (const text of activities().pipeThrough(present({ env, projectDir: env.HOME }))) pane += text;
  for await (const state of activities().pipeThrough(track())) last = state;
  // @ts-expect-error: a count is a number, which types that had decayed to any would not know.
  const done: string | undefined = last?.todo_counts.done;
  return { pane, done };
}`;

const CALLS_IT = `import { readFileSync } from "node:fs";
import process from "node:process";
import { narrate } from "./narrate.ts";
console.log(JSON.stringify(await narrate(readFileSync(process.argv[2]), JSON.parse(process.argv[3]))));`;

/** npm keeps the caller's settings and cache, but installs into the sandbox. */
function installGlobally(box: Sandbox, ...what: string[]) {
  const args = ["install", "-g", "--prefix", box.path("my npm"), "--no-audit", "--no-fund", ...what];
  return output("npm", args, { cwd: box.dir });
}

const installed = (box: Sandbox) => box.path("my npm/bin/agent-stream");

async function checkProgram(box: Sandbox) {
  box.env.XDG_CACHE_HOME = box.path("cache");
  const run = async (args: string[], env = {}) => {
    const { code, stdout, stderr } = await box.run(args, { program: installed(box), env });
    assert.equal(code, 0, stderr);
    return stdout;
  };
  assert.equal(await run(["--version"]), `agent-stream ${version}\n`);
  assert.equal(await run(["--version"], { PATH: box.path("nowhere") }), `agent-stream ${version}\n`);
  await run(["run", "--detach", "--id", "r", "--format", "claude-json", "--", "cat", PLAN]);
  await run(["wait", "r"]);
  assert.equal(JSON.parse(box.read(box.record("r", "state.json"))).outcome.kind, "success");
  await run(["hook", "install"]);
  assert.ok(box.read(box.home, ".claude/settings.json").includes(installed(box)));
}

/** Another machine gets a program that needs no npm, and this one gets no second copy. */
async function checkSetup(box: Sandbox) {
  if (!whereIs("sshd") && !Deno.env.get("CI")) return console.log("setup is skipped: install sshd to run it");
  await using far = await new Sshd().start();
  const board = box.write("board.json", '{"machines": [{"name": "here", "local": true}, {"name": "far"}]}');
  const { stdout } = await box.run(["setup", "--board", board], { program: installed(box), env: far.env });
  assert.match(stdout, /the one that npm installed/);
  assert.ok(stdout.includes(`installed agent-stream ${version} in ~/.local/bin/agent-stream`), stdout);
  assert.ok(!exists(join(box.home, ".local/bin")));
  const build = async (program?: string) => (await box.run(["setup-here", "build"], { program })).stdout;
  assert.equal(await build(installed(box)), await build(), "one source is one build, however it is installed");
}

/** Runs and type-checks a project whose node_modules is the global one. */
async function checkLibrary(box: Sandbox) {
  const cwd = dirname(box.write("my npm/lib/narrate.ts", USES_LIBRARY));
  box.write("my npm/lib/main.js", CALLS_IT);
  box.write("my npm/lib/package.json", '{ "type": "module", "dependencies": { "agent-stream": "*" } }');
  // A broken project config makes the library read files and warn, which is all that differs on Node.
  box.write("home/.git/HEAD", "ref: refs/heads/main\n");
  box.write("home/.agent-stream/config.json", "{ broken");
  const env = { HOME: box.home, LANG: "C.UTF-8" };
  const warnings = [];
  const here = present({ env, projectDir: box.home, onWarning: (warning) => warnings.push(warning) });
  const pane = await Array.fromAsync((await Deno.open(PLAN)).readable.pipeThrough(render()).pipeThrough(here));
  const stdout = `${JSON.stringify({ pane: pane.join(""), done: 3 })}\n`;
  const expected = { code: 0, stdout, stderr: `agent-stream: ${warnings[0]}\n` };

  const system = Deno.build.os === "darwin" && Deno.build.arch === "aarch64" ? "bin-darwin" : Deno.build.os;
  const nodePackage = `node-${system}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
  const tools = await installTools(`${nodePackage}@22.23.3`, "typescript@7.1.2");
  const node = { program: join(tools, nodePackage, "bin/node"), cwd };
  const deno = { program: Deno.execPath(), cwd };
  const args = ["main.js", PLAN, JSON.stringify(env)];
  assert.deepEqual(await box.run(["--no-warnings", ...args], node), expected);
  assert.deepEqual(await box.run(["run", "-A", ...args], deno), expected);

  const clean = { code: 0, stdout: "", stderr: "" };
  const tsc = [join(tools, "typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "narrate.ts"];
  assert.deepEqual(await box.run(tsc, node), clean);
  assert.deepEqual(await box.run(["check", "-q", "narrate.ts"], deno), clean);
  const records = await box.run(["-e", 'import("agent-stream").then(({ record }) => record({}))'], node);
  assert.match(records.stderr, /record\(\) needs Deno/);
}

Deno.test("the packed file installs a program that starts without Node, and a typed library", async () => {
  await using box = sandbox();
  await output(Deno.execPath(), ["task", "pack", "--dir", box.dir]);
  await installGlobally(box, "--ignore-scripts", box.path(`agent-stream-${version}.tgz`));
  await checkProgram(box);
  await checkLibrary(box);
  await checkSetup(box);

  Deno.removeSync(box.path("my npm/lib/node_modules/agent-stream/node_modules"), { recursive: true });
  const { code, stderr } = await box.run([], { program: installed(box), env: { XDG_CACHE_HOME: box.path("empty") } });
  assert.equal(code, 126);
  assert.match(stderr, /^agent-stream: npm installed no runtime .*--include=optional\.\n$/);
});

Deno.test("a git URL installs a working program, also over an earlier install", async () => {
  await using box = sandbox();
  const repository = box.path("repository");
  const commit = `git init -q "$0" && export GIT_DIR="$0/.git" GIT_WORK_TREE="$PWD" &&
    git add -A -- . ':!fixtures' ':!docs' && git -c user.name=t -c user.email=t@example.com commit -qm copy`;
  const copied = await box.run(["-c", commit, repository], { program: "sh", cwd: projectRoot });
  assert.equal(copied.code, 0, copied.stderr);
  box.write("old/package.json", '{ "name": "agent-stream", "version": "0.0.1", "bin": "old.sh" }');
  box.write("old/old.sh", "#!/bin/sh\n");
  await installGlobally(box, "--install-links", box.path("old"));

  await installGlobally(box, `git+file://${repository}`);
  Deno.removeSync(repository, { recursive: true });
  await checkProgram(box);
  await checkSetup(box);
  const folder = box.path("my npm/lib/node_modules/agent-stream");
  const manifest = JSON.parse(box.read(folder, "package.json"));
  assert.equal(manifest.version, version);
  for (const file of Object.values(manifest.exports["."])) assert.match(box.read(folder, file), /\bpresent\b/);
});
