// A repository with worktree runs, for the tests of merge and discard.
import assert from "node:assert/strict";
import { sandbox } from "../support/cli.ts";

export async function repository(prepare = "true") {
  const box = sandbox();
  box.write("home/.gitconfig", "[user]\nname = T\nemail = t@example.com\nuseConfigOnly = true\n");
  box.write("repo/a.txt", "a\n");
  const sh = async (script, cwd = "repo") => {
    const { code, stdout, stderr } = await box.run(["-ec", script], { program: "sh", cwd });
    assert.equal(code, 0, stderr);
    return stdout.trimEnd();
  };
  await sh(`git init -q -b main; ${prepare}; git add -A; git commit -qm start`);
  box.cwd = box.path("repo");
  return Object.assign(box, {
    sh,
    task: (id, script, ...options) =>
      box.run(["run", "--id", id, "--format", "text", "--worktree", ...options, "--", "sh", "-ec", script]),
    tree: (id) => `${box.streamHome}/worktrees/${id}`,
    /** All that is the user's: branch, index and files. */
    mine: () => sh("git rev-parse HEAD; git --no-optional-locks status --porcelain -uall; git diff HEAD"),
    async merge(...args) {
      const { code, stdout, stderr } = await box.run(["merge", "--json", ...args]);
      const results = stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
      return { code, stderr, results, said: Object.fromEntries(results.map((r) => [r.id, r.code ?? r.status])) };
    },
  });
}
