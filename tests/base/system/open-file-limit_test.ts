import assert from "node:assert/strict";

Deno.test("a limit of 256 open files is raised", { ignore: Deno.build.os !== "linux" }, async () => {
  // `deno run` raises the limit as it starts, so it is lowered afterwards.
  const script = `
    import { raiseOpenFileLimit } from "${import.meta.resolve("../../../src/base/system/open-file-limit.ts")}";
    new Deno.Command("prlimit", { args: ["--pid", String(Deno.pid), "--nofile=256:900"] }).outputSync();
    const show = () => console.log(/open files +(\\d+)/.exec(Deno.readTextFileSync("/proc/self/limits"))[1]);
    show(), raiseOpenFileLimit(), show();`;
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
  assert.equal(new TextDecoder().decode(stdout), "256\n900\n");
});
