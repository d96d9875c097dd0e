/** Builds the package when npm installs it from git. This runs under Node, on a machine that may have no Deno. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const manifest = readJson("package.json");
const clone = realpathSync(".");
const build = ["deno", "run", "-A", "scripts/pack.ts", "--files-only"];

if (basename(clone).startsWith("git-clone")) {
  // npm prepares its temporary clone twice: in an inner `npm install`, which sets this, and then to pack it.
  if (process.env._PACOTE_NO_PREPARE_ && isLinkedGlobally()) process.exit(0);
  // With -g that inner install leaves a link to the clone, so the package would be deleted along with it.
  if (isLinkedGlobally()) {
    unlinkSync(globalFolder());
    mkdirSync(globalFolder());
  }
  // It also deletes the runtime that npm had put in place, so this program carries its own.
  build.push("--with-runtime");
  writeFileSync("package.json", JSON.stringify({ ...manifest, version: readJson("deno.json").version }, null, 2));
}

const deno = `deno@${manifest.optionalDependencies["@deno/darwin-arm64"]}`;
const { status } = spawnSync("npm", ["exec", "--global=false", "--yes", `--package=${deno}`, "--", ...build], {
  stdio: "inherit",
});
process.exit(status ?? 1);

function globalFolder() {
  return join(process.env.npm_config_global_prefix ?? "", "lib/node_modules", manifest.name);
}

function isLinkedGlobally() {
  return existsSync(globalFolder()) && realpathSync(globalFolder()) === clone;
}
