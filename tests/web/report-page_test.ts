import assert from "node:assert/strict";
import { repository } from "../e2e/merge-world.ts";
import { endedState, HOUR, plant } from "../monitor/records.ts";
import { sandbox } from "../support/cli.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { assertUsable, browserTest } from "./browser.ts";
import { serve } from "./served.ts";

sshTest("GET /api/report needs the token, checks its period, and tells of a silent machine", async () => {
  await using box = sandbox();
  await using sshd = new Sshd();
  Object.assign(box.env, sshd.env);
  const machines = [{ name: "here", local: true }, { name: "far" }];
  box.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
  plant(box, "old", endedState("old", "success", 20 * HOUR));
  const { ask, status } = await serve(box, "--board");
  assert.equal(await status("/api/report", undefined, {}), 401);
  assert.equal(await status("/api/report?since=--all"), 400);
  const { silent, runs } = await (await ask("/api/report?since=1d")).json();
  assert.deepEqual([silent, runs.map(({ id }) => id)], [["far"], [null, "old"]]);
});

for (const width of [375, 1280]) {
  browserTest(
    `at ${width} pixels, the report is reached from the board, keeps up, and leads to its runs`,
    async (open, errors) => {
      await using box = await repository();
      await box.task("good", "echo 1 > good", "--verify", "true");
      await box.task("said", "echo 1 > said");
      plant(box, "old", endedState("old", "failed", 50 * HOUR), 50 * HOUR);
      const server = await serve(box);
      await using page = await open(width);
      await page.goto(server.link);
      await page.getByRole("link", { name: "Report", exact: true }).click();
      await page.getByText("Nothing needs you.").waitFor();
      assert.match(
        await page.getByLabel("Ready to merge").innerText(),
        /checked[^]*agent-stream merge good[^]*claimed/,
      );

      await box.task("bad", `echo '<img src=x onerror=alert(1)> ${"w".repeat(150)}'; exit 1`);
      await page.getByLabel("Failed").getByText("<img src=x onerror=alert(1)>").waitFor();
      assert.equal(await page.locator("main img").count(), 0);
      await assertUsable(page);
      await page.getByRole("link", { name: "7d" }).click();
      await page.getByRole("heading", { name: "Last 7d: 4 runs" }).waitFor();
      await page.reload();
      await page.getByRole("link", { name: "said" }).click();
      await page.getByText("Only the agent says so.").waitFor();
      await page.goBack();
      await page.getByRole("heading", { name: "Last 7d: 4 runs" }).waitFor();
      assert.deepEqual(errors, []);

      server.process.kill("SIGKILL");
      await page.getByText("This report may be out of date.").waitFor();
      await page.close();
      errors.length = 0;
    },
  );
}
