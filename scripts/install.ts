/** deno task install [--offline] [--dir FOLDER] */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { HOME_INSTALL_FOLDERS } from "../src/base/system/install-folders.ts";
import { build } from "./build.ts";
import { task, TaskError, writableFolder } from "./project.ts";

const onPath = (Deno.env.get("PATH") ?? "").split(":").map((folder) => resolve(folder));

/** The first of the user's usual program folders that is on PATH already, else ~/.local/bin. */
function defaultFolder(): string {
  const home = Deno.env.get("HOME");
  if (!home) throw new TaskError("HOME is not set. Name a folder with --dir.");
  const usual = HOME_INSTALL_FOLDERS.map((folder) => join(home, folder));
  return usual.find((folder) => onPath.includes(folder)) ?? usual[0]!;
}

await task("install", async () => {
  const { values } = parseArgs({ args: Deno.args, options: { offline: { type: "boolean" }, dir: { type: "string" } } });
  const folder = writableFolder(values.dir ?? defaultFolder());
  console.log(`Installed ${await build({ offline: values.offline, output: join(folder, "agent-stream") })}`);
  if (!onPath.includes(folder)) {
    const quoted = `'${folder.replaceAll("'", "'\\''")}'`;
    console.log(`That folder is not on your PATH. Add this to your shell's profile:\n  export PATH=${quoted}:"$PATH"`);
  }
});
