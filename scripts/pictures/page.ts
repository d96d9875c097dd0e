/** The web page on a desk and on a phone, as Chromium draws `serve --demo`. */
import { chromium } from "playwright-core";
import { whereIs } from "../../tests/support/sshd.ts";
import { serve } from "../../tests/web/served.ts";
import type { Studio } from "./studio.ts";

const SCREENS = [
  { viewport: { width: 1160, height: 940 }, colorScheme: "light", frame: "1px solid #c5cad3; border-radius: 12px" },
  { viewport: { width: 375, height: 924 }, colorScheme: "dark", frame: "9px solid #2b303b; border-radius: 34px" },
] as const;

export async function drawPage(path: string, studio: Studio): Promise<void> {
  const { link, process } = await serve(studio, "--demo");
  await using browser = await chromium.launch({ executablePath: whereIs("chromium") });
  const images = [];
  for (const { frame, ...screen } of SCREENS) {
    await using page = await browser.newPage({ ...screen, deviceScaleFactor: 1.5 });
    await page.goto(link!);
    await page.locator(".need .health", { hasText: "stalled" }).waitFor();
    await page.getByRole("button", { name: "Allow" }).first().click({ trial: true });
    await page.evaluate("scrollTo(0, 0)");
    await page.mouse.move(0, 0);
    const source = `data:image/png;base64,${(await page.screenshot()).toString("base64")}`;
    images.push(`<img src="${source}" width="${screen.viewport.width}" style="border: ${frame}">`);
  }
  // The demo clears up after itself only when it is asked to end.
  Deno.kill(process.pid, "SIGTERM");
  await process.wait();
  const sheet = await browser.newPage({ viewport: { width: 1600, height: 960 }, deviceScaleFactor: 1.5 });
  await sheet.setContent(`<body style="display: flex; justify-content: space-between">${images.join("")}`);
  await sheet.screenshot({ path, omitBackground: true });
}
