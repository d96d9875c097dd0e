import assert from "node:assert/strict";
import { Crew } from "../actions/control/crew.ts";
import { repository } from "../e2e/merge-world.ts";
import { executable } from "../support/cli.ts";
import { Sshd } from "../support/sshd.ts";
import { assertUsable, browserTest } from "./browser.ts";
import { serve } from "./served.ts";

const button = (within, name) => within.getByRole("button", { name, exact: true });

for (const width of [375, 1280]) {
  browserTest(`at ${width} pixels, runs here and over ssh are answered, read, merged and stopped`, async (open) => {
    await using far = await repository();
    await using near = new Crew();
    await using sshd = await new Sshd().start();
    const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
    const bin = far.script("as", `exec env ${variables} '${executable()}' "$@"`);
    const machines = [{ name: "here", local: true }, { name: "far", root: far.record(""), bin }];
    near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
    Object.assign(near.env, sshd.env);
    await far.task("edit", "echo '<b>new</b>' > a.txt; echo All written.", "--verify", "true");
    await near.asking("job", "ask-one ask-two question");
    await using page = await open(width);
    await page.goto((await serve(near, "--board")).link);

    await page.getByText("checked").first().waitFor();
    await page.locator(".request", { hasText: "rm ask-one" }).waitFor();
    assert.equal(await page.title(), "(1) agent-stream");
    await assertUsable(page);
    await button(page, "Allow").click();
    const second = page.locator(".request", { hasText: "rm ask-two" });
    await second.getByRole("textbox").fill("Not that.");
    await button(second, "Deny").click();
    await page.getByLabel("Your reply").fill("mul");
    await button(page, "Reply").click();
    await page.getByRole("heading", { name: "Nothing needs you" }).waitFor();
    assert.deepEqual(near.decisions("job").map(({ behavior }) => behavior), ["allow", "deny", "allow"]);
    assert.match(near.decisions("job")[1].message, /Not that\./);

    await page.getByLabel("Filter").fill("far");
    await page.locator(".row", { hasText: "job" }).waitFor({ state: "detached" });
    await page.locator("a.row").click();
    await page.getByLabel("Narration").getByText("All written.").waitFor();
    await button(page, "Diff").click();
    await page.getByText("+<b>new</b>").waitFor();
    await assertUsable(page);
    await button(page, "Merge…").click();
    await button(page, "Merge").click();
    await page.getByLabel("Health").getByText("Merged into main").first().waitFor();
    assert.equal(far.read("repo/a.txt"), "<b>new</b>\n");

    await page.goto(new URL("/runs/job", page.url()).href);
    await button(page, "Answer").click();
    await page.getByText("**all** of it").waitFor();
    await page.getByLabel("Next prompt").fill("ask-more");
    await near.shell("long", "sleep 600");
    await button(page, "Send").click();
    await page.waitForURL(/runs\/here%3A/);
    await page.getByRole("link", { name: "All runs" }).click();
    await page.locator("a.row", { hasText: "long" }).click();
    await button(page, "Stop…").click();
    await button(page, "Stop").click();
    await page.getByLabel("Health").getByText("cancelled").first().waitFor();

    await page.getByRole("link", { name: "All runs" }).click();
    await sshd.stop();
    await page.locator(".need", { hasText: "far" }).getByText("offline").first().waitFor();
  });
}
