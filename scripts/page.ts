/**
 * deno task page [--check]
 *
 * Bundles the web page's script. The result is committed and imported as text, so that the program holds it however it
 * is built or run. `--check` fails if it is out of date.
 */
import { join } from "node:path";
import * as esbuild from "esbuild";
import { output, root, task, TaskError } from "./project.ts";

const BUILT = "src/ui/web/assets/page.js.txt";

await task("page", async () => {
  const args = ["bundle", "--quiet", "--platform", "browser", join(root, "src/ui/web/page/main.tsx")];
  const bundled = await output(Deno.execPath(), args, { env: { NO_COLOR: "1" } });
  const { code } = await esbuild.transform(bundled, { format: "esm", minify: true, target: "safari17" });
  await esbuild.stop();
  if (!Deno.args.includes("--check")) return await Deno.writeTextFile(join(root, BUILT), code);
  if (code !== await Deno.readTextFile(join(root, BUILT))) {
    throw new TaskError(`${BUILT} is out of date. \`deno task page\` writes it.`);
  }
});
