/** A real Chromium on the served page. */
import assert from "node:assert/strict";
import axe from "axe-core";
import { chromium, type Page } from "playwright-core";
import { sshTest, whereIs } from "../support/sshd.ts";

export function launch() {
  return chromium.launch({ executablePath: whereIs("chromium") });
}

/** A test that is given a way to open pages, none of which may log an error that it has not expected. */
export function browserTest(
  name: string,
  fn: (open: (width: number) => Promise<Page>, errors: string[]) => Promise<void>,
) {
  sshTest(name, async () => {
    await using browser = await launch();
    const errors: string[] = [];
    await fn(async (width) => {
      const page = await browser.newPage({ viewport: { width, height: 800 }, hasTouch: width < 600 });
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(String(error)));
      return page;
    }, errors);
    assert.deepEqual(errors, []);
  }, "chromium");
}

/** No axe violation, light or dark, and nothing wider than the screen. */
export async function assertUsable(page: Page) {
  if (!await page.evaluate("'axe' in window")) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`)),
      [],
    );
  }
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), page.viewportSize().width);
}
