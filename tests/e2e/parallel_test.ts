import assert from "node:assert/strict";
import { listed } from "../monitor/records.ts";
import { Far, LOGIN } from "../monitor/ssh/far.ts";
import { executable, sandbox } from "../support/cli.ts";
import { sshTest } from "../support/sshd.ts";
import { RESULT } from "./workers.ts";

sshTest(
  "GNU parallel spreads tasks over machines, counts those that fail, and the board shows them all",
  async () => {
    await using box = sandbox();
    await using one = await new Far().start();
    await using two = await new Far().start();
    for (const far of [one, two]) {
      // It exits with 0 either way, so only --check can tell parallel of the failure.
      far.tool("claude", `case "$2" in *impossible*) ;; *) ${RESULT} ;; esac`);
      const tools = far.tool("agent-stream", `exec '${executable()}' "$@"`);
      far.loginWith(
        `export SHELL=/bin/sh PATH='${tools}:${
          Deno.env.get("PATH")
        }' XDG_CACHE_HOME='${box.env.XDG_CACHE_HOME}'\n${LOGIN}`,
      );
      Deno.mkdirSync(`${far.home}/project`);
    }
    one.configureClient(
      `Host two\nPort ${two.port}\nIdentityFile ${two.dir}/user\nUserKnownHostsFile ${two.dir}/known_hosts`,
    );
    Object.assign(box.env, one.env, { PARALLEL_SSH: one.env.AGENT_STREAM_SSH });
    box.write("home/.config/agent-stream/board.json", JSON.stringify({ machines: [{ name: "far" }, { name: "two" }] }));
    box.write("machines", "1/far\n1/two\n");
    const tasks = { a: "Fix Ada's $HOME page", b: "Do the impossible", c: "Add a test" };
    const files = Object.entries(tasks).map((
      [name, task],
    ) => (box.write(`tasks/${name}.md`, task), `tasks/${name}.md`));

    const { code, stdout, stderr } = await box.run([
      ...["--sshloginfile", "./machines", "--joblog", "jobs.log", "--transferfile", "{}", "--cleanup"],
      "agent-stream run --check --agent claude --cwd project --name {/.} --task-file {}",
      ...[":::", ...files],
    ], { program: "parallel" });
    assert.equal(code, 1, stdout + stderr);
    const rows = await listed(box, "--board");
    assert.deepEqual(rows.map(({ name, health }) => [name, health === "done"]).sort(), [["a", true], ["b", false], [
      "c",
      true,
    ]]);
    assert.deepEqual(new Set(rows.map(({ machine }) => machine)), new Set(["far", "two"]));
    const { machine, id } = rows.find(({ name }) => name === "a");
    assert.equal(Deno.readTextFileSync(`${(machine === "far" ? one : two).root}/${id}/task.txt`).trim(), tasks.a);
  },
  "parallel",
  "rsync",
);
