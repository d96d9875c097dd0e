import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Ntfy, ntfyTest } from "../support/ntfy.ts";
import { Sshd } from "../support/sshd.ts";
import { configure, machine } from "./push-world.ts";

ntfyTest(
  "a laptop tells of what another machine has not, once, and its buttons answer there",
  async () => {
    await using ntfy = await new Ntfy().start();
    await using server = await new Sshd().start();
    const settings = { ntfy: { url: ntfy.url, answers: true }, notify_on: ["blocked"] };
    await using far = machine("far", settings);
    await using near = machine("laptop", settings);
    const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
    const bin = far.script("as", `exec env ${variables} '${executable()}' "$@"`);
    const machines = [{ name: "far", root: far.record(""), bin }];
    near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
    Object.assign(near.env, server.env);

    await far.asking("told", "ask-one", "--name", "told");
    await ntfy.message(0);
    configure(far, {});
    await far.asking("untold", "ask-two", "--name", "untold");
    const serve = () => near.spawn(["serve", "--board", "--port", "0"]);
    const first = serve();
    const untold = await ntfy.message(1);
    assert.equal(untold.title, "untold on far is blocked");
    assert.match(untold.click, /^http:\/\/127.0.0.1:\d+\/runs\/far%3Auntold$/);

    first.kill();
    await first.wait();
    serve();
    await far.asking("later", "ask-three", "--name", "later");
    const later = await ntfy.message(2);
    await ntfy.tap(untold, "Allow");
    await eventually(() => far.decisions("untold")[0].behavior === "allow");
    const recorder = far.recorder("later");
    await eventually(() => Deno.removeSync(far.record("later"), { recursive: true }) ?? true);
    await eventually(async () => (await ntfy.events()).filter((e) => e.sequence_id === later.sequence_id).length === 2);
    Deno.kill(recorder, "SIGTERM");
    const titles = (await ntfy.messages()).map(({ title }) => title);
    assert.deepEqual(titles, ["told on far is blocked", "untold on far is blocked", "later on far is blocked"]);
  },
  "ssh",
  "sshd",
);
