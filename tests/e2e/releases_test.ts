// Whatever a release has stored opens whole in every later one. Add to fixtures/releases; never edit what is there.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

const RELEASES = `${projectRoot}/fixtures/releases`;

/** Later releases may add keys, at any depth. */
function assertHolds(now, then, path) {
  if (typeof then !== "object" || then === null) return assert.equal(now, then, path);
  if (Array.isArray(then)) assert.equal(now.length, then.length, path);
  for (const key of Object.keys(then)) assertHolds(now?.[key], then[key], `${path}.${key}`);
}

for (const version of readdirSync(RELEASES)) {
  const release = `${RELEASES}/${version}`;

  Deno.test(`the records of ${version} keep their health, state, story and answer`, async () => {
    await using box = sandbox();
    cpSync(`${release}/runs`, box.record(""), { recursive: true });
    // Only the host that made a heartbeat can know that its recorder is gone.
    const heartbeat = box.record("crashed", "heartbeat.json");
    box.write(heartbeat, JSON.stringify({ ...JSON.parse(box.read(heartbeat)), host: Deno.hostname() }));
    const healths = JSON.parse(box.read(`${release}/healths.json`));
    const listed = JSON.parse((await box.run(["list", "--json"])).stdout);
    assert.deepEqual(Object.fromEntries(listed.map(({ id, health }) => [id, health])), healths);

    for (const [id, health] of Object.entries(healths)) {
      const { record: _moved, ...saved } = JSON.parse(box.read(box.record(id, "state.json")));
      assertHolds(JSON.parse((await box.run(["state", "--rebuild", id])).stdout), saved, id);
      const { stdout, stderr } = await box.run(["follow", id]);
      assert.equal(stderr, "");
      assert.ok(stdout.includes(saved.last_text ?? ""), stdout);
      assert.ok(stdout.includes(saved.outcome?.kind === "exited" ? "exited" : health), stdout);
    }
    assert.equal((await box.run(["read", "json"])).stdout, `${box.read(box.record("json", "answer.txt"))}\n`);
  });

  Deno.test(`the config files of ${version} still mean the same`, async () => {
    await using box = sandbox();
    const place = (file, to) => box.write(to, box.read(`${release}/config/${file}`));
    for (const file of ["config.json", "board.json", "roster.json"]) place(file, `home/.config/agent-stream/${file}`);
    place("project.json", ".agent-stream/config.json");
    place("theme.json", ".agent-stream/theme.json");
    Deno.mkdirSync(box.path(".git"));
    const env = {
      AGENT_STREAM_SSH: box.script("no-ssh", 'echo "$@" >> dialled; exit 255'),
      AGENT_STREAM_SSH_CONTROL: "none",
    };

    const { stdout } = await box.run(["doctor"], { env });
    for (const subject of ["project", "theme", "board", "config", "roster"]) {
      assert.match(stdout, new RegExp(`✓ ${subject} `));
    }
    assert.match(stdout, /mine \(project config\)/);
    assert.match(box.read("dialled"), /ada@build\.invalid/);
    const planned = (await box.run(["fleet", "up", "--dry-run"])).stdout;
    assert.deepEqual(planned.match(/^\w+(?=: would be started)/gm).sort(), ["docs", "pair", "soak"]);
  });
}

Deno.test("a script can read list's table as under 0.1.0: one line for each run, with its whole id", async () => {
  await using box = sandbox();
  const cause = `${"it went wrong and ".repeat(8)}that is why`;
  const worker = ["sh", "-c", `echo '[error] ${cause}'; exit 1`];
  const id = (await box.run(["run", "--detach", "--format", "text", "--", ...worker])).stdout.trim();
  await box.run(["wait", id]);
  const [_headings, ...rows] = (await box.run(["list"], { env: { COLUMNS: "80" } })).stdout.trimEnd().split("\n");
  assert.deepEqual(rows.map((row) => row.split(/ +/)[3]), [id]);
  assert.ok(rows[0].includes(cause), rows[0]);
});

Deno.test("keys of config.json that 0.1.0 ignored neither stop its command nor fail doctor", async () => {
  await using box = sandbox();
  for (const own of [{ notify_to: "me" }, { webhook: { url: "x" } }, { notify_on: "all" }]) {
    const told = box.path(Object.keys(own)[0]);
    box.write("home/.config/agent-stream/config.json", JSON.stringify({ notify: ["touch", told], ...own }));
    assert.equal((await box.run(["run", "--format", "text", "--", "true"])).code, 0);
    await eventually(() => existsSync(told));
    const { code, stdout } = await box.run(["doctor"]);
    assert.equal(code, 0, stdout);
    assert.match(stdout.replace(/\s+/g, " "), /Its pushes are off/);
  }
});
