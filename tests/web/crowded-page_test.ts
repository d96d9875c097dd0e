import assert from "node:assert/strict";
import { Crew, HELD } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";
import { assertUsable, browserTest } from "./browser.ts";
import { serve } from "./served.ts";

browserTest("a long request is unfolded before it is allowed, and a chosen reply outlives its view", async (open) => {
  await using crew = new Crew();
  await crew.asking("quiz", "question");
  const command = Array.from({ length: 40 }, (_, at) => `echo step-${at}`).join("\n");
  const request = { subtype: "can_use_tool", tool_use_id: "t", tool_name: "Bash", input: { command } };
  const line = crew.write("line", `${JSON.stringify({ type: "control_request", request_id: "q", request })}\n`);
  crew.script("long-claude", `cat ${line}; cat > /dev/null`);
  await crew.asking("long", "--input-format", "--task", "Deploy", "--", "long-claude");
  await crew.shell("busy", HELD, "--name", "busy");
  await using page = await open(375);
  await page.goto((await serve(crew)).link);
  const button = (name) => page.getByRole("button", { name, exact: true });

  await button("mul").click();
  await page.getByRole("button", { name: /^Show all/ }).waitFor();
  assert.equal(await button("Allow").count(), 0);
  await assertUsable(page);
  await page.getByRole("button", { name: /^Show all/ }).click();
  await button("Allow").waitFor();
  assert.match(await page.locator(".request pre").innerText(), /step-39/);

  await button("1 working").click();
  await page.locator(".request").first().waitFor({ state: "detached" });
  await page.locator("a.row").click();
  await eventually(async () => assert.equal(await page.title(), "(2) busy · agent-stream"));
  await page.getByRole("link", { name: "All runs" }).click();
  assert.equal(await page.getByLabel("Your reply").inputValue(), "mul");
  await button("Reply").click();
  await crew.ended("quiz");
  assert.deepEqual(crew.decisions("quiz")[0].updatedInput.answers, { "Which one?": "mul" });
});

browserTest("a task that has not started says so, and a read-only page cannot stop it", async (open) => {
  await using crew = new Crew();
  await crew.ok(["queue", "pause"]);
  const tasks = crew.write("tasks.json", JSON.stringify(["a", "b"].map((name) => ({ name, task: name }))));
  await crew.run(["queue", "add", "--task-list", tasks, "--agent", "claude"]);
  await using page = await open(1280);
  await page.goto((await serve(crew, "--read-only")).link);
  await page.locator("a.row").first().click();
  await page.getByText("It has not started yet.").waitFor();
  assert.equal(await page.getByRole("button", { name: "Stop…" }).count(), 0);
  await assertUsable(page);
  await crew.ok(["queue", "clear"]);
  await page.getByText("It never started.").waitFor();
});

browserTest("narration opens at its end, and Show earlier goes back with no gap", async (open) => {
  await using crew = new Crew();
  await crew.shell("big", "seq 4000 | sed 's/^/[step] number /'");
  await crew.ended("big");
  const { link, origin } = await serve(crew);
  await using page = await open(375);
  await page.goto(link);
  await page.goto(`${origin}/runs/big`);
  const earlier = page.getByText("Show earlier");
  await earlier.waitFor();
  assert.equal(await page.getByText("number 1", { exact: true }).count(), 0);
  await earlier.click();
  await earlier.waitFor({ state: "detached" });
  const shown = (await page.getByLabel("Narration").innerText()).match(/(?<=number )\d+/g).map(Number);
  assert.deepEqual(shown, Array.from({ length: 4000 }, (_, at) => at + 1));
});
