import assert from "node:assert/strict";
import { dirname } from "node:path";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { sshTest } from "../support/sshd.ts";
import { CONFIG, PROGRAM, setupWorld, smallBuild, snapshot } from "./setup-world.ts";

const read = (server, path) => Deno.readTextFileSync(`${server.home}/${path}`);
const names = (server, folder) => [...Deno.readDirSync(`${server.home}/${folder}`)].map(({ name }) => name).sort();
const copyOf = (server, folder, name) =>
  read(server, `${folder}/${names(server, folder).find((each) => each.startsWith(`${name}.before-`))}`);
function plant(server, path, text) {
  Deno.mkdirSync(dirname(`${server.home}/${path}`), { recursive: true });
  Deno.writeTextFileSync(`${server.home}/${path}`, text, { mode: 0o644 });
}

sshTest(
  "setup merges and keeps what a machine had, a dry run only tells, and a second run changes nothing",
  async () => {
    await using world = await setupWorld([{ name: "here", local: true }, { name: "one", ssh: "far" }]);
    const { box, one } = world;
    const notify = `curl 'SECRET' "$(touch made)" \\n %s é`;
    world.configure("config.json", { notify, desktop: true, mine: 1 });
    world.configure("roster.json", { seats: [{ name: "a", machine: "one", command: ["true"] }] });
    const board = '{"machines": [{"name": "old", "local": true}, {"name": "gpu"}]}';
    plant(one, `${CONFIG}/board.json`, board);
    plant(one, `${CONFIG}/roster.json`, "not even JSON");
    plant(one, `${CONFIG}/config.json`, '\ufeff{\r\n  // mine\r\n  "theirs": 2,\r\n  "notify": "old",\r\n}\r\n');
    plant(one, ".claude/settings.json", '{"model": "opus"}');
    box.script("systemctl", `case $2 in restart) touch "$HOME/active";; is-active) test -e "$HOME/active";; esac`);
    box.script("launchctl", `case $1 in bootstrap) touch "$HOME/active";; print) test -e "$HOME/active";; esac`);
    world.login(one, `echo Welcome; echo "$SSH_ORIGINAL_COMMAND" >>${box.path("commands")}`);
    const args = ["setup", "--hooks", "--timer", ...world.release(smallBuild("7.0.0"))];
    const everything = () => snapshot(one.home) + snapshot(box.home);

    const before = everything();
    assert.match((await box.run([...args, "--dry-run"])).stdout, /would install[^]*2 of 2 machines would change/);
    assert.equal(everything(), before);

    const first = await box.run(args);
    assert.equal(first.code, 0, first.stdout + first.stderr);
    assert.deepEqual([read(one, PROGRAM), box.read("home", PROGRAM)], [smallBuild("7.0.0"), smallBuild("7.0.0")]);
    assert.deepEqual(JSON.parse(read(one, `${CONFIG}/board.json`)).machines, [{ name: "one", local: true }, {
      name: "gpu",
    }]);
    assert.equal(read(one, `${CONFIG}/roster.json`), box.read("home", CONFIG, "roster.json"));
    assert.equal(
      read(one, `${CONFIG}/config.json`),
      `{\r\n  // mine\r\n  "theirs": 2,\r\n  "notify": ${JSON.stringify(notify)},\r\n  "desktop": true,\r\n}\r\n`,
    );
    for (const name of names(one, CONFIG)) assert.equal(Deno.statSync(`${one.home}/${CONFIG}/${name}`).mode & 0o77, 0);
    assert.doesNotMatch(box.read("commands") + first.stdout, /SECRET/);
    assert.deepEqual([copyOf(one, CONFIG, "board.json"), copyOf(one, CONFIG, "roster.json")], [board, "not even JSON"]);
    assert.equal(copyOf(one, ".claude", "settings.json"), '{"model": "opus"}');
    assert.match(read(one, ".claude/settings.json"), /opus[^]*SessionStart/);

    const after = everything();
    assert.match((await box.run(args)).stdout, /2 machines ready; nothing changed/);
    assert.equal(everything(), after);

    Deno.removeSync(`${one.home}/active`);
    assert.match((await box.run([...args, "one"])).stdout, /timer +installed/);
    assert.equal(read(one, "active"), "");
  },
);

sshTest(
  "a full disk, a dropped connection or a bad build leaves the old executable, and stops no other machine",
  async () => {
    await using world = await setupWorld();
    const { box, one, two } = world;
    await box.run(["setup", ...world.release(smallBuild("1.0.0"))]);
    const before = snapshot(one.home);
    const refused = async (args, cause) => {
      const { code, stdout } = await box.run(["setup", ...args]);
      assert.match(stdout, cause);
      assert.match(stdout, /failed: one\./);
      assert.deepEqual([code, snapshot(one.home)], [1, before]);
    };
    const newer = smallBuild("2.0.0", 4_000_000);
    world.login(one, "trap '' XFSZ; ulimit -f 100");
    await refused(world.release(newer), /File too large\. Nothing was replaced/);
    assert.deepEqual([read(two, PROGRAM), read(two, ".local/bin/.agent-stream.previous")], [
      newer,
      smallBuild("1.0.0"),
    ]);

    world.login(one, "", "dd bs=1 count=50000 2>/dev/null |");
    await refused(["one", ...world.release(newer)], /did not arrive whole/);
    world.login(one);
    if (Deno.uid() !== 0) {
      Deno.chmodSync(`${one.home}/.local/bin`, 0o555);
      await refused(["one", ...world.release(newer)], /Permission denied/);
      Deno.chmodSync(`${one.home}/.local/bin`, 0o755);
    }
    await refused(
      ["one", ...world.release("#!/bin/sh\necho wrong CPU >&2; exit 126")],
      /does not start there: wrong CPU/,
    );
    await refused(["one", ...world.release("#!/bin/sh\necho deno 2.9.6")], /is not agent-stream/);
    const damaged = world.release(newer);
    box.write("release/SHA256SUMS", box.read("release/SHA256SUMS").replace(/^\w{8}/, "00000000"));
    await refused(["one", ...damaged], /does not match its checksum/);
    await one.stop();
    await refused(world.release(newer), /Connection refused/);
  },
);

sshTest("another system needs a release, and is given its own file from it", async () => {
  await using world = await setupWorld();
  const { box, one } = world;
  const [os, system] = Deno.build.os === "linux" ? ["Darwin", "macos-arm64"] : ["Linux", "linux-arm64"];
  box.script("uname", `[ "$1" = -s ] && echo ${os} || echo arm64`);
  const { code, stdout } = await box.run(["setup", "one"]);
  assert.match(stdout, new RegExp(`needs the executable for ${system}.*deno task release.*--from`));
  assert.deepEqual([code, snapshot(one.home)], [1, ""]);
  assert.equal((await box.run(["setup", "one", ...world.release(smallBuild("3.0.0"), system)])).code, 0);
  assert.equal(read(one, PROGRAM), smallBuild("3.0.0"));

  // With this very build there, the release is no longer needed.
  await box.run(["setup", "one", ...world.release(`#!/bin/sh\nPATH=/usr/bin:/bin exec ${executable()} "$@"`, system)]);
  world.configure("roster.json", { seats: [] });
  assert.match((await box.run(["setup", "one"])).stdout, /program +up to date[^]*roster +installed/);
  await box.run(["setup", "one", ...world.release("#!/bin/sh\necho agent-stream 0.1.0", system)]);
  assert.match((await box.run(["setup", "one"])).stdout, /needs the executable for/);
});

sshTest("a mistake here touches no machine, and a broken config.json there is left as it is", async () => {
  await using world = await setupWorld();
  const { box, one } = world;
  const refused = async (args, cause) => {
    const { code, stderr } = await box.run(["setup", ...args]);
    assert.match(stderr, cause);
    assert.deepEqual([code, one.logins], [2, 0]);
  };
  await refused(["one", "tow"], /no machine "tow"/);
  await refused(["--from", "nowhere"], /has no SHA256SUMS/);
  world.configure("config.json", { notify: 3 });
  await refused([], /"notify" must be/);

  world.configure("config.json", { notify: "true" });
  plant(one, `${CONFIG}/config.json`, "{oops");
  const { code, stdout } = await box.run(["setup", "one", ...world.release(smallBuild("1.0.0"))]);
  assert.match(stdout, /config\.json: is not valid JSON/);
  assert.deepEqual([code, read(one, `${CONFIG}/config.json`)], [1, "{oops"]);
});

sshTest(
  "a seat finds an agent that only an interactive shell knows of, and one with no machine stays here",
  async () => {
    await using world = await setupWorld([{ name: "one", ssh: "far" }]);
    const { box, one } = world;
    const seats = [{ name: "a", machine: "one", command: ["nvm-agent"] }, { name: "mine", command: ["true"] }];
    world.configure("roster.json", { seats });
    plant(one, ".nvm/bin/nvm-agent", '#!/bin/sh\necho "$CODEX_HOME,$SECRET,$AGENT_STREAM_FROM_LOGIN" >"$HOME/ran"');
    Deno.chmodSync(`${one.home}/.nvm/bin/nvm-agent`, 0o755);
    const profile =
      "case $- in *i*) ;; *) return;; esac; echo Hello; export PATH=~/.nvm/bin:$PATH CODEX_HOME=/c SECRET=s";
    plant(one, ".bash_profile", profile);
    world.login(one, "export SHELL=/bin/bash");
    assert.match(
      (await box.run(["setup", ...world.release(smallBuild("1.0.0"))])).stderr,
      /stay on this computer: mine/,
    );
    const { code, stdout, stderr } = await box.run(["fleet", "up", "one:"]);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /^one:a: started \S+\n$/);
    assert.doesNotMatch(stderr, /roster/);
    await eventually(() => assert.equal(read(one, "ran"), "/c,,\n"));

    const there = await eventually(async () => {
      const status = await box.run(["fleet", "status"], { env: { HOME: one.home, AGENT_STREAM_HOME: "" } });
      assert.match(status.stdout, /finished/);
      return status.stdout + status.stderr;
    });
    assert.doesNotMatch(there, /mine/);
  },
);
