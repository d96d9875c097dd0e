import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Crew } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { freePort } from "../support/sshd.ts";
import { terminal } from "../support/tmux.ts";
import { PLAN } from "./workers.ts";
import { serve } from "../web/served.ts";

const RULES = new URL("../../examples/alerts.yml", import.meta.url).pathname;
const hasPromtool = Deno.env.get("PATH")!.split(":").some((folder) => existsSync(`${folder}/promtool`));
const ignore = !hasPromtool && !Deno.env.get("CI");
if (ignore) console.warn("skipped: the metrics test needs promtool, from Debian's prometheus");

Deno.test("list and serve give metrics that promtool accepts, with no run in a label", { ignore }, async () => {
  await using crew = new Crew();
  await crew.asking("waiter", "ask-one");
  await crew.ok(["run", "--id", "spender", "--agent", "claude", "hello"]);
  await crew.run(["run", "--agent", 'o"dd\\', "--format", "text", "--", "false"]);
  const { ask, status } = await serve(crew);
  assert.equal(await status("/metrics", undefined, {}), 401);
  const served = await eventually(async () => {
    const text = await (await ask("/metrics")).text();
    return text.includes("blocked") && text;
  });
  for (const text of [await crew.ok(["list", "--prometheus"]), served]) {
    const checked = await crew.run(["check", "metrics"], { program: "promtool", stdin: text });
    assert.equal(checked.code, 0, checked.stderr);
    assert.match(text, /^agent_stream_runs\{health="blocked",machine=".+",agent="claude"\} 1$/m);
    assert.match(text, /^agent_stream_runs_needing_person\{health="failed",.*agent="o\\"dd\\\\"\} 1$/m);
    assert.deepEqual(text.match(/^agent_stream_(cost_usd|machine_up)\{.*$/gm)!.map((line) => line.at(-1)), ["1", "1"]);
    assert.doesNotMatch(text, /waiter|spender/);
  }
  assert.equal((await crew.run(["check", "rules", RULES], { program: "promtool" })).code, 0);
});

Deno.test("Prometheus scrapes serve with the token, and the example rules notice a failure", { ignore }, async () => {
  await using crew = new Crew();
  await crew.run(["run", "--format", "text", "--", "false"]);
  const { origin } = await serve(crew);
  const job = {
    job_name: "agent-stream",
    authorization: { credentials_file: `${crew.streamHome}/serve/token` },
    static_configs: [{ targets: [new URL(origin).host] }],
  };
  const global = { scrape_interval: "1s", evaluation_interval: "1s" };
  const config = crew.path("prometheus.yml");
  Deno.writeTextFileSync(config, JSON.stringify({ global, rule_files: [RULES], scrape_configs: [job] }));
  const address = `127.0.0.1:${freePort()}`;
  const flags = [`--config.file=${config}`, `--storage.tsdb.path=${crew.path("data")}`];
  crew.spawn([...flags, `--web.listen-address=${address}`], { program: "prometheus" });
  await eventually(async () => {
    const { alerts } = (await (await fetch(`http://${address}/api/v1/alerts`)).json()).data;
    assert.deepEqual(alerts.map(({ labels }) => [labels.alertname, labels.health]), [["AgentNeedsPerson", "failed"]]);
  });
});

Deno.test("on a terminal, list gives a short id that commands take, who does what, and the whole of a cause", async () => {
  await using crew = new Crew();
  const cause = "the disk quota of the build folder was exceeded while linking, so nothing could be written there";
  await crew.run(["run", "--format", "text", "--name", "build", "--", "sh", "-c", `echo ${cause}; exit 1`]);
  await crew.ok(["run", "--agent", "claude", "tidy up"]);
  await using screen = await terminal(crew, [executable(), "list"]);
  await eventually(async () => assert.match(await screen.capture(), /tidy up/));
  const table = await screen.capture();
  assert.ok(table.replace(/\s+/g, " ").includes(cause), table);
  const [, id] = / ([\da-f]{8}) +claude: tidy up /.exec(table)!;
  assert.equal(JSON.parse(await crew.ok(["state", id])).task, "tidy up");
  const models = JSON.parse(await crew.ok(["usage", "--by", "model", "--json"]));
  assert.deepEqual(models.map(({ model, cost_usd }) => [model, cost_usd]), [["m", 1], [null, null]]);
});

Deno.test("list says what a run edited, also beside a long cause", async () => {
  await using crew = new Crew();
  await crew.run(["run", "--name", "adder", "--agent", "claude", "--", "cat", PLAN]);
  await crew.run(["run", "--agent", "claude", "--", "sh", "-c", `echo ${"no space left ".repeat(9)} >&2; exit 1`]);
  assert.match(await crew.ok(["list"], { env: { COLUMNS: "80" } }), / adder +\S+ +calc\.py /);
});
