import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { PUBLIC_COMMANDS } from "../src/ui/cli/commands/registry.ts";
import { projectRoot } from "./support/cli.ts";

const pages = readdirSync(join(projectRoot, "docs")).filter((name) => name.endsWith(".md")).map((name) =>
  `docs/${name}`
);
const read = (page) => Deno.readTextFileSync(join(projectRoot, page));
const prose = (page) => read(page).replace(/^```.*?^```/gms, "");
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
  );

Deno.test("every link in the manual leads to a file, and to a heading that it has", () => {
  const broken = ["README.md", ...pages].flatMap((page) =>
    [...prose(page).replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(projectRoot, target)) || (anchor && !anchors(target).includes(anchor));
      },
    ).map(([link]) => `${page} ${link}`)
  );
  assert.deepEqual(broken, []);
});

Deno.test("the README leads to every page, and the manual names every command", () => {
  assert.deepEqual(pages.filter((page) => !read("README.md").includes(`(${page})`)), []);
  const manual = pages.map(read).join("\n");
  assert.deepEqual(
    [...PUBLIC_COMMANDS.keys()].filter((name) => !new RegExp(`(\`|agent-stream )${name}\\b`).test(manual)),
    [],
  );
});
