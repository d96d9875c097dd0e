import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { chooseTheme, type ThemeFlags } from "../../../src/store/config/theme-choice.ts";
import { chooseLook } from "../../../src/ui/theme/choose-look.ts";
import { findTheme } from "../../../src/ui/theme/find-theme.ts";
import { present } from "../../../src/mod.ts";
import { THEME_SCHEMA } from "../../../src/ui/theme/theme.ts";
import { chooseContext } from "../../../src/ui/pane/choose-context.ts";
import { type Sandbox, sandbox } from "../../support/cli.ts";
import { activities } from "../cards/samples.ts";
import { FIXTURE } from "./samples.ts";

const TERMINAL = { depth: "256", unicode: true, isTerminal: true } as const;
const ENV = { TERM: "xterm-256color", LANG: "C.UTF-8" };
const CONFIG = ".agent-stream/config.json";
const THEME = ".agent-stream/theme.json";

function project() {
  const box = sandbox();
  box.write(".git/HEAD", "");
  return box;
}

const themeText = (fields: object) => JSON.stringify({ schema: THEME_SCHEMA, ...fields });
const chosen = (box: Sandbox, env = {}, flags: ThemeFlags = {}) =>
  chooseLook(chooseTheme(box.path("src/deep"), env, flags), TERMINAL, "pane");

Deno.test("a flag beats the environment, which beats the project, which beats the default", async () => {
  await using box = project();
  assert.equal(chosen(box).look.decor?.name, "space");
  box.write(CONFIG, '{"theme": " Radio "}');
  assert.equal(chosen(box).look.decor?.name, "radio");
  const env = { AGENT_STREAM_THEME: "blueprint" };
  assert.equal(chosen(box, env).look.decor?.name, "blueprint");
  assert.equal(chosen(box, env, { theme: "bottling" }).look.decor?.name, "bottling");
  assert.equal(chosen(box, env, { theme: "plain" }).look.decor, null);
});

Deno.test("a name is sought in the project, then the chosen folders, then the user's, then the built-in ones", async () => {
  await using box = project();
  const places = [".agent-stream/radio.json", THEME, "a/radio.json", "b/radio.json"]
    .concat("home/.config/agent-stream/themes/radio.json")
    .map((path) => box.write(path, themeText({ name: "radio" })));
  const env = { HOME: box.home, AGENT_STREAM_THEMES: `${box.path("a")}:${box.path("b")}` };
  for (const path of [...places, null]) {
    assert.equal(findTheme("radio", box.path(".agent-stream"), env).path, path);
    if (path) Deno.removeSync(path);
  }
});

Deno.test("eggs need a loud theme that nobody has switched them off in", async () => {
  await using box = project();
  const hasEggs = (eggs_default: boolean, config: object, env = {}, flags = {}) => {
    box.write(THEME, JSON.stringify({ ...FIXTURE, eggs_default }));
    box.write(CONFIG, JSON.stringify({ theme: "project", ...config }));
    return "spice" in chosen(box, env, flags).look.decor!.eggs;
  };
  assert.ok(hasEggs(true, {}) && hasEggs(false, { eggs: true }));
  assert.ok(!hasEggs(false, {}) && !hasEggs(true, { eggs: false }) && !hasEggs(true, { loudness: "balanced" }));
  assert.ok(!hasEggs(true, { eggs: true }, { AGENT_STREAM_EGGS: "0" }) && !hasEggs(true, {}, {}, { noEggs: true }));
});

Deno.test("a pipe, NO_COLOR, a dumb terminal and another encoding get the base look", () => {
  const decor = (env: object, isTerminal = true) =>
    chooseContext({ ...ENV, ...env }, isTerminal, 80, null).context.look.decor;
  assert.notEqual(decor({}), null);
  assert.equal(decor({}, false), null);
  for (const env of [{ NO_COLOR: "1" }, { TERM: "dumb" }, { LC_ALL: "C" }, { LANG: "en_US.ISO-8859-1" }]) {
    assert.equal(decor(env), null);
  }
});

Deno.test("files work with a BOM, CRLF, UTF-16, comments and trailing commas", async () => {
  await using box = project();
  const ways = [
    (text: string) => `\ufeff${text}`,
    (text: string) => text.replaceAll("\n", "\r\n"),
    (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    (text: string) => `\ufeff// mine\r\n${text.replace(/\n}$/, ", /* last */\r\n}")}`,
  ];
  for (const save of ways) {
    box.write(CONFIG, save(JSON.stringify({ theme: "café" }, null, 2)));
    box.write(THEME, save(JSON.stringify({ ...FIXTURE, name: "café" }, null, 2)));
    const { look, warning } = chosen(box);
    assert.deepEqual([warning, look.decor?.name, look.marks.lit], [null, "café", "●"]);
  }
});

Deno.test("a broken file gives the base look and a warning that names the file and the key", async () => {
  await using box = project();
  const cases: [string, string | Uint8Array, string][] = [
    [THEME, "{}", '"schema" is missing'],
    [THEME, themeText({ gauge: "fil" }), '"gauge" must be one of'],
    [THEME, themeText({ colors: { err: { ansi: 16 } } }), '"colors.err.ansi"'],
    [THEME, themeText({ features: { "\x1b[2Jwarp": true } }), '"features.'],
    [THEME, themeText({ background: { kind: "stars", density: 0 } }), '"background.density"'],
    [THEME, themeText({ glyphs: { unicode: { lit: "漢" } } }), '"glyphs.unicode.lit"'],
    [THEME, themeText({ glyphs: { unicode: { error: "✓" } } }), '"glyphs.unicode.error"'],
    [THEME, themeText({ words: [] }), '"words" must be an object'],
    [THEME, '{\n"a": NaN}', 'unexpected "NaN" at line 2, column 6'],
    [THEME, "[".repeat(200_000), "nested too deeply"],
    [THEME, " ".repeat(2 ** 20 + 1), "larger than 1 MiB"],
    [THEME, new Uint8Array([0x22, 0xe9, 0x22]), "not UTF-8"],
    [CONFIG, "", "is empty"],
    [CONFIG, '{"loudness": "lod"}', '"loudness" must be one of'],
    [CONFIG, '{"theme": "spce"}', '"theme": there is no theme called "spce". Did you mean "space"?'],
  ];
  for (const [file, content, problem] of cases) {
    box.write(CONFIG, '{"theme": "project"}');
    const path = box.write(file, content);
    const { look, warning } = chosen(box);
    assert.equal(look.decor, null);
    assert.ok(warning?.startsWith(`${path}: `) && warning.includes(problem), `${problem} in ${warning}`);
    assert.doesNotMatch(warning!, /\p{Cc}/u);
  }
});

Deno.test("the library's pane takes a project's theme and reports a broken one once", async () => {
  await using box = project();
  const warnings: string[] = [];
  const pane = async () => {
    const stage = present({
      env: ENV,
      isTerminal: true,
      projectDir: box.dir,
      onWarning: (text) => warnings.push(text),
    });
    return (await Array.fromAsync(ReadableStream.from([activities("[tool] Bash\n")]).pipeThrough(stage))).join("");
  };
  box.write(CONFIG, '{"theme": "project"}');
  box.write(THEME, JSON.stringify(FIXTURE));
  assert.match(await pane(), /burn Bash/);
  box.write(THEME, "{}");
  assert.doesNotMatch(await pane(), /burn/);
  assert.equal(warnings.length, 1);
});
