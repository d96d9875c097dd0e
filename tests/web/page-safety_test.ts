import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";
import { assertUsable, browserTest } from "./browser.ts";
import { serve } from "./served.ts";

const HOSTILE = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`;

browserTest("hostile text stays text, and what is hidden in a request is spelt out", async (open) => {
  await using crew = new Crew();
  const prose =
    `${HOSTILE}\n\n[bad](javascript:alert(1)) ![picture](/icon.png) [good](https://example.com/) **bold**\n`;
  await crew.shell("words", `cat ${crew.write("prose", `${prose}${"w".repeat(400)}\n[step] ${HOSTILE}\n`)}; ${HELD}`);
  const input = { command: `echo ${HOSTILE} \u202egpj.sh\u200b\u001b[2K\u{e0041}` };
  const request = { subtype: "can_use_tool", tool_use_id: "t", tool_name: "Bash", input };
  const line = crew.write("line", `${JSON.stringify({ type: "control_request", request_id: "q", request })}\n`);
  crew.script("claude", `cat ${line}; cat > /dev/null`);
  await crew.asking("job", HOSTILE);
  await using page = await open(375);
  await page.goto((await serve(crew)).link);
  assert.ok(
    (await page.locator(".request pre").innerText()).includes(`${HOSTILE} \\u202egpj.shU+200B\\u001b[2KU+E0041`),
  );
  assert.equal(await page.locator("main img, main script").count(), 0);

  await page.locator("a.row", { hasText: "words" }).click();
  await page.locator(".prose strong", { hasText: "bold" }).waitFor();
  assert.ok((await page.getByLabel("Narration").innerText()).includes(HOSTILE));
  assert.deepEqual(await page.locator(".prose a").evaluateAll((all) => all.map((a) => a.href)), [
    "https://example.com/",
  ]);
  assert.equal(await page.locator("main img, main script").count(), 0);
  await assertUsable(page);
});

browserTest("a press that began before Allow moved, or before it was there, approves nothing", async (open) => {
  await using crew = new Crew();
  await crew.asking("first", "ask-one");
  await crew.asking("second", "ask-two");
  await using page = await open(375);
  await page.goto((await serve(crew)).link);
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  const allows = page.getByRole("button", { name: "Allow", disabled: false });
  await eventually(async () => await allows.count() === 2);
  // The lower button is pressed, and is let go only after it has taken the place of the upper one.
  const [other] = /first|second/.exec(await page.locator("a.row").first().getAttribute("href"));
  await allows.last().hover();
  await page.mouse.down();
  await crew.ok(["answer", other, "deny"]);
  await eventually(async () => await page.locator(".request").count() === 1);
  await allows.hover();
  await page.mouse.up();
  await allows.click({ trial: true });
  assert.deepEqual(posts, []);
  await allows.tap();
  await eventually(() => posts.length === 1);
  assert.ok(!posts[0].includes(other));
});

browserTest("without its server or its login, the page shows nothing as calm", async (open, errors) => {
  await using crew = new Crew();
  await crew.shell("busy", HELD);
  await crew.asking("job", "ask-one");
  const { link, origin, process } = await serve(crew);
  await using page = await open(375);
  await page.goto(`${origin}/runs/job`);
  await page.getByText("agent-stream serve --link").waitFor();
  await assertUsable(page);
  await page.goto(`${link}x`);
  await page.getByText("That link is wrong").waitFor();
  await page.getByLabel("Login link").fill(link);
  await page.keyboard.press("Enter");
  const working = page.locator(".row .health", { hasText: "working" });
  await working.waitFor();
  assert.deepEqual(errors.splice(0).filter((error) => !error.includes("401")), []);

  Deno.kill(process.child.pid, "SIGSTOP");
  // As when a phone wakes: the clock has moved on, and no timer has fired.
  const onWaking = await page.evaluate(async () => {
    const now = Date.now;
    Date.now = () => now() + 60_000;
    document.dispatchEvent(new Event("visibilitychange"));
    await new Promise((drawn) => setTimeout(drawn));
    return [...document.querySelectorAll("[role=alert] b, .row .health, button")].map((each) =>
      each.textContent.trim()
    );
  });
  assert.deepEqual(onWaking, ["No connection to the server.", "2 unknown", "unknown", "unknown"]);
  await assertUsable(page);
  assert.equal(await page.title(), "(?) agent-stream");
  Deno.kill(process.child.pid, "SIGCONT");
  await working.waitFor();
  Deno.kill(process.child.pid, "SIGSTOP");
  await page.getByRole("alert").waitFor();
  Deno.kill(process.child.pid, "SIGCONT");
});

Deno.test("a huge display is read in pieces that join up, and only with the token", async () => {
  await using crew = new Crew();
  await crew.shell("big", "true");
  await crew.ended("big");
  const display = crew.record("big", "display.txt");
  const lines = Array.from({ length: 20_000 }, (_, at) => `é line ${at}`);
  Deno.truncateSync(display, 200e6);
  Deno.writeTextFileSync(display, `\n${lines.join("\n")}\nunfini`, { append: true });
  const { ask, status } = await serve(crew);
  const read = async (query = "") => await (await ask(`/api/page/runs/big/narration${query}`)).json();
  const last = await eventually(async () => await read().then((piece) => piece.start > 200e6 && piece));
  const texts = [...(await read(`?before=${last.start}`)).activities, ...last.activities].map(({ text }) => text);
  assert.ok(texts.length > last.activities.length && texts.length < 10_000);
  assert.deepEqual(texts, lines.slice(-texts.length));
  Deno.writeTextFileSync(display, "shed\n", { append: true });
  assert.deepEqual((await read(`?after=${last.end}`)).activities, [{
    kind: "text",
    text: "unfinished",
    endsLine: true,
  }]);
  assert.equal(await status("/api/page/runs/big/narration?after=-1"), 400);
  for (const part of ["", "/narration", "/answer", "/diff"]) {
    assert.equal(await status(`/api/page/runs/big${part}`, undefined, {}), 401);
  }
});

browserTest("the first load is under 150 kB, compressed", async (open) => {
  await using crew = new Crew();
  await using page = await open(375);
  await page.goto((await serve(crew)).link);
  await page.getByText("No runs yet").waitFor();
  const loaded = await page.evaluate(() =>
    performance.getEntries().filter((each) => each.transferSize).map((each) => each.toJSON())
  );
  const script = loaded.find(({ name }) => name.endsWith("/page.js"));
  assert.ok(script.transferSize < script.decodedBodySize / 2);
  assert.ok(loaded.reduce((sum, { transferSize }) => sum + transferSize, 0) < 150_000);
});
