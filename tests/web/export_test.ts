import assert from "node:assert/strict";
import { HOSTILE, streamWith } from "../actions/export/hostile.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { assertUsable, browserTest } from "./browser.ts";

const OUR_TAGS =
  "b blockquote body code dd details div dl dt em footer h1 h2 h3 head header html i li link main mark " +
  "meta ol p pre small span strong style summary table tbody td th title tr ul";

browserTest("hostile text in an exported page stays text, even with the page's policy taken away", async (open) => {
  await using box = sandbox();
  box.write("events", [...HOSTILE, "x".repeat(3000)].map(streamWith).join(""));
  box.write("errors", HOSTILE.join("\n"));
  await box.run([
    "run",
    "--id",
    "r",
    "--agent",
    "claude",
    HOSTILE.slice(2).join(" "),
    "--",
    "sh",
    "-c",
    "cat events; cat errors >&2",
  ]);
  assert.equal((await box.run(["export", "r", "-o", "r.html"])).code, 0);
  assert.doesNotMatch(box.read("r.html"), /^::|##\[/m);
  box.write("bare.html", box.read("r.html").replace(/<meta http-equiv="Content-Security-Policy".*/, ""));
  for (const file of ["r.html", "bare.html"]) {
    const page = await open(375);
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(`file://${box.path(file)}`);
    await page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)");
    const found = await page.evaluate(`({
      ran: window.ran ?? null,
      tags: [...document.querySelectorAll("*")].map((each) => each.localName),
      attributes: [...document.querySelectorAll("body *")].flatMap((each) => each.getAttributeNames()),
      blocks: [...document.querySelectorAll("pre")].map((each) => each.textContent),
      width: document.documentElement.scrollWidth,
    })`);
    assert.deepEqual([found.ran, found.width, requests], [null, 375, [page.url()]]);
    assert.deepEqual(found.tags.filter((tag) => !OUR_TAGS.split(" ").includes(tag)), []);
    assert.deepEqual([...new Set(found.attributes)].sort(), ["aria-label", "class", "open", "role"]);
    for (const text of HOSTILE) assert.ok(found.blocks.includes(text.replace("\r", "\n")), text);
  }
});

browserTest("an exported page is accessible and fits, light and dark, narrow and wide", async (open) => {
  await using box = sandbox();
  await box.run([
    "run",
    "--id",
    "r",
    "--agent",
    "claude",
    "Fix it",
    "--",
    "cat",
    ...["plan", "tool-errors"].map((name) => `${projectRoot}/fixtures/streams/claude/${name}.jsonl`),
  ]);
  await box.run(["export", "r", "-o", "r.html"]);
  for (const width of [375, 1280]) {
    const page = await open(width);
    await page.goto(`file://${box.path("r.html")}`);
    await assertUsable(page);
  }
});
