import assert from "node:assert/strict";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { HOOK_EVENTS } from "../../../src/agents/claude/hooks.ts";
import { installHooks, uninstallHooks } from "../../../src/agents/claude/install-hooks.ts";
import { sandbox } from "../../support/cli.ts";

const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint hook" }] }';

function read(path) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
}

function valueOf(text) {
  const errors = [];
  const value = parse(text.replace(/^\uFEFF/, ""), errors, { allowTrailingComma: true });
  assert.deepEqual(errors, [], text);
  return value;
}

function assertRoundTrip(box, original) {
  const settings = box.write("settings.json", original);
  assert.match(installHooks({ settings }), /^Installed/);
  const installed = read(settings);
  const { hooks } = valueOf(installed);
  for (const event of HOOK_EVENTS) {
    assert.equal(hooks[event].filter((group) => / agent-stream$/.test(group.hooks[0].command)).length, 1);
  }
  assert.match(installHooks({ settings }), /already installed/);
  assert.equal(read(settings), installed);
  assert.match(uninstallHooks({ settings }), /^Removed/);
  assert.equal(read(settings), original);
  return installed;
}

/** Installs from a process of its own, which believes that it is `executable`. */
async function installAs(box, executable, env = {}) {
  const module = import.meta.resolve("../../../src/agents/claude/install-hooks.ts");
  const config = new URL("../../../deno.json", import.meta.url).pathname;
  const { code, stderr } = await box.run(["eval", "--config", config, `(await import("${module}")).installHooks()`], {
    program: Deno.execPath(),
    env: { AGENT_STREAM_LAUNCHER: executable, DENO_DIR: denoDir(), ...env },
  });
  assert.equal(code, 0, stderr);
}

function denoDir() {
  const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
  return JSON.parse(new TextDecoder().decode(stdout)).denoDir;
}

Deno.test("uninstalling gives back the very text that was there before installing", async () => {
  await using box = sandbox();
  for (
    const original of [
      "{}",
      '{"big":12345678901234567890123,"e":1.0e2,"u":"\\u00e9 // no comment"}',
      '// top\n{\n    "model": "opus" // why\n    /* last */\n}\n',
      '{\n  "a": 1,\n}\n',
      "{\n  // nothing yet\n}\n",
      `{\n  "hooks": {\n    "Stop": [\n      ${THEIRS} // mine\n    ],\n    "Future": 3\n  },\n  "z": 1\n}\n`,
      `{ "hooks": { "Stop": [${THEIRS},] } }`,
      '{\n  "hooks": {\n    "Stop": [\n      // later\n    ]\n  }\n}',
    ]
  ) assertRoundTrip(box, original);
});

Deno.test("the hooks are laid out like the rest of the file, with its line ends and byte order mark", async () => {
  await using box = sandbox();
  const layout = (value) => `\uFEFF${JSON.stringify(value, null, "\t")}\n`.replaceAll("\n", "\r\n");
  const installed = assertRoundTrip(box, layout({ hooks: { Stop: [JSON.parse(THEIRS)] }, z: [1] }));
  assert.equal(installed, layout(valueOf(installed)));
});

Deno.test("settings of any content and layout survive both ways", async () => {
  await using box = sandbox();
  const others = fc.dictionary(fc.stringMatching(/^[a-g]{1,4}$/), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
  fc.assert(
    fc.property(others, fc.subarray([...HOOK_EVENTS]), fc.constantFrom(0, 2, 4, "\t"), (rest, events, indent) => {
      const hooks = Object.fromEntries(events.map((event) => [event, [JSON.parse(THEIRS)]]));
      assertRoundTrip(box, JSON.stringify(events.length > 0 ? { hooks, ...rest } : rest, null, indent));
    }),
    { seed: 8, numRuns: 25 },
  );
});

Deno.test("what the user put beside our hook stays when it is removed", async () => {
  await using box = sandbox();
  const settings = box.write(
    "settings.json",
    '{"hooks":{"Stop":[{"hooks":[{"command":"say"}, // loud\n{"command":"agent-stream hook"}]}]}}',
  );
  uninstallHooks({ settings });
  assert.equal(read(settings), '{"hooks":{"Stop":[{"hooks":[{"command":"say"} // loud\n]}]}}');
});

Deno.test("a link stays a link, and the file behind it keeps its mode", async () => {
  await using box = sandbox();
  const real = box.write("dotfiles/claude.json", '{"disableAllHooks": true}');
  Deno.chmodSync(real, 0o664);
  Deno.symlinkSync("dotfiles/claude.json", box.path("link.json"));
  assert.match(installHooks({ settings: box.path("link.json") }), /disableAllHooks/);
  assert.ok(Deno.lstatSync(box.path("link.json")).isSymlink);
  assert.equal(Deno.statSync(real).mode & 0o777, 0o664);
  assert.ok(valueOf(read(real)).hooks.Stop);
  assert.equal([...Deno.readDirSync(box.path("dotfiles"))].length, 1);
});

Deno.test("a file that cannot be edited safely is left alone, and the message says why", async () => {
  await using box = sandbox();
  for (
    const [content, cause] of [
      ['{"a": 1\n "b": 2}', /not valid JSON: comma expected at line 2/],
      ["[]", /must hold an object/],
      ['{"hooks": null}', /"hooks" must be an object/],
      ['{"hooks": {"Stop": {}}}', /"hooks.Stop" must be a list/],
      [new Uint8Array([0x7b, 0xe9, 0x7d]), /not UTF-8/],
    ]
  ) {
    const settings = box.write("settings.json", content);
    const before = Deno.readFileSync(settings);
    for (const action of [installHooks, uninstallHooks]) assert.throws(() => action({ settings }), cause);
    assert.deepEqual(Deno.readFileSync(settings), before);
  }
  const settings = box.write("settings.json", new Uint8Array([0xff, 0xfe, 0x7b, 0, 0x7d, 0]));
  assert.throws(() => installHooks({ settings }), /UTF-16.*left as it is/);
  Deno.chmodSync(box.write("settings.json", "{}"), 0o444);
  assert.throws(() => installHooks({ settings }), /read-only/);
  assert.match(uninstallHooks({ settings: box.path("none/settings.json") }), /no agent-stream hooks/);
  assert.throws(() => Deno.statSync(box.path("none")));
});

Deno.test("the hook follows a moved executable, and succeeds in silence when that has gone", async () => {
  await using box = sandbox();
  await installAs(box, box.path("gone"));
  const fire = () => {
    const { Stop } = JSON.parse(box.read("home/.claude/settings.json")).hooks;
    assert.equal(Stop.length, 1);
    return box.run(["-c", Stop[0].hooks[0].command], { program: "/bin/sh", stdin: "payload" });
  };
  assert.deepEqual(await fire(), { code: 0, stdout: "", stderr: "" });

  const moved = box.script("it's $a b", '{ echo "$@"; cat; } >heard; echo noise; exit 2');
  await installAs(box, moved, { HOME: box.path("other"), CLAUDE_CONFIG_DIR: box.path("home/.claude") });
  assert.deepEqual(await fire(), { code: 0, stdout: "", stderr: "" });
  assert.equal(box.read("heard"), "hook\npayload");
});
