import assert from "node:assert/strict";
import { detectCapabilities, type Env, paneWidth } from "../../../src/base/text/capabilities.ts";

Deno.test("colour depth follows the terminal, and the user's refusal beats everything", () => {
  const cases: [Env, boolean, string][] = [
    [{ TERM: "xterm" }, true, "16"],
    [{ TERM: "xterm-256color", NO_COLOR: "" }, true, "256"],
    [{ TERM: "xterm", COLORTERM: "24bit" }, true, "truecolor"],
    [{ TERM: "xterm", COLORTERM: "truecolor" }, false, "none"],
    [{ TERM: "xterm-256color", AGENT_RUN_COLOR: "always" }, false, "16"],
    [{ TERM: "xterm", AGENT_RUN_COLOR: "never" }, true, "none"],
    [{ TERM: "xterm", AGENT_RUN_COLOR: "always", NO_COLOR: "1" }, true, "none"],
    [{ TERM: "dumb", AGENT_RUN_COLOR: "always" }, true, "none"],
    [{ AGENT_RUN_COLOR: "always" }, true, "none"],
  ];
  for (const [env, isTerminal, depth] of cases) {
    assert.equal(detectCapabilities(env, isTerminal).depth, depth, JSON.stringify(env));
  }
});

Deno.test("the first locale variable that is set decides on Unicode", () => {
  const unicode = (env: Env) => detectCapabilities(env, true).unicode;
  assert.equal(unicode({ LC_ALL: "", LANG: "en_GB.utf8" }), true);
  assert.equal(unicode({ LC_CTYPE: "UTF-8", LANG: "C" }), true);
  assert.equal(unicode({ LC_ALL: "C", LANG: "en_GB.UTF-8" }), false);
  assert.equal(unicode({ LANG: "C.UTF-8", TERM: "dumb" }), false);
  assert.equal(unicode({}), false);
});

Deno.test("the pane's width is COLUMNS, else the terminal's, else 80, held to 40-120", () => {
  assert.equal(paneWidth({ COLUMNS: "60" }, 100), 60);
  assert.equal(paneWidth({ COLUMNS: "wide" }, 100), 100);
  assert.deepEqual([null, 0, 10, 300].map((columns) => paneWidth({}, columns)), [80, 80, 40, 120]);
});
