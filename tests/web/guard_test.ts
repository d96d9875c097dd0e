import assert from "node:assert/strict";
import { Sandbox } from "../support/cli.ts";
import { serve } from "./served.ts";

/** The start of the reply to a request written by hand, since `fetch` chooses its own Host. */
async function raw(origin: string, lines: string[], body = "") {
  using socket = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(origin).port) });
  await socket.write(new TextEncoder().encode(`${lines.join("\r\n")}\r\n\r\n${body}`));
  const reply = new Uint8Array(4096);
  return new TextDecoder().decode(reply.subarray(0, await socket.read(reply) ?? 0));
}

Deno.test("Host, Origin and bodies are checked, and refusals carry the safety headers", async () => {
  await using box = new Sandbox();
  await box.run(["run", "--id", "job", "--agent", "text", "--", "true"]);
  const { origin, token } = await serve(box, "--allow-host", "Desk.Example:8080");
  const [get, post] = ["GET /api/runs HTTP/1.1", "POST /api/runs/job/answer HTTP/1.1"];
  const cases: [number, ...string[]][] = [
    [200, get, "Host: localhost:9000"],
    [200, get, "Host: desk.example", "Origin: https://desk.example"],
    [403, get, "Host: other.example"],
    [403, get, "Host: localhost.other.example"],
    [403, get, "Host: other.example@localhost"],
    [403, get, "Host: localhost", "Origin: null"],
    [403, get, "Host: localhost", "Origin: http://localhost:9000"],
    [403, "OPTIONS /api/runs HTTP/1.1", "Host: localhost", "Origin: http://other.example"],
    [413, post, "Host: localhost", "Content-Length: 2000000"],
    [408, post, "Host: localhost", "Content-Length: 20"],
  ];
  for (const [status, ...lines] of cases) {
    const reply = await raw(origin, [...lines, `Authorization: Bearer ${token}`]);
    assert.match(reply, new RegExp(`^HTTP/1.1 ${status}[^]*content-security-policy`, "i"), lines.join());
    assert.doesNotMatch(reply, /access-control/i);
  }
});

Deno.test("streams are limited, and a new token ends them", async () => {
  await using box = new Sandbox();
  const { ask, status, process } = await serve(box);
  const streams = await Promise.all(Array.from({ length: 64 }, () => ask("/api/events")));
  assert.equal(await status("/api/events"), 503);
  await box.run(["serve", "--new-token", "--link"]);
  for (const text of await Promise.all(streams.map((stream) => stream.text()))) assert.match(text, /event: beat/);
  process.kill();
  assert.equal((await process.wait()).code, 0);
});

Deno.test("a token file is read as editors save it, and refused when empty or not private", async () => {
  await using box = new Sandbox();
  const link = (text: string, mode = 0o600) => {
    Deno.chmodSync(box.write("token", text), mode);
    return box.run(["serve", "--link", "--url", "https://desk.example", "--token-file", "token"]);
  };
  assert.equal(
    (await link("\ufeff0123456789abcdef \r\n")).stdout,
    "https://desk.example/login?token=0123456789abcdef\n",
  );
  assert.match((await link("")).stderr, /must hold one token|empty/);
  assert.match((await link("0123456789abcdef", 0o644)).stderr, /chmod 600/);
});

for (const [manager, macos] of [["systemd", undefined], ["launchd", "1"]]) {
  Deno.test({
    name: `--install hands ${manager} the same flags and no token, and --uninstall takes it away`,
    ignore: (Deno.build.os === "darwin") !== Boolean(macos),
    async fn() {
      await using box = new Sandbox();
      for (const name of ["systemctl", "launchctl"]) box.script(name, `echo "$*" >>${box.path("calls")}`);
      const { stdout } = await box.run(["serve", "--install", "--read-only", "--port", "7777"]);
      const [, path, token] = /^Installed (.*)\. It starts[^]*:7777\/login\?token=(.*)/.exec(stdout)!;
      assert.match(box.read(path), /serve[^]*--quiet[^]*7777[^]*--read-only/);
      assert.ok(!box.read(path).includes(token));
      assert.match(box.read("calls"), /restart|bootstrap/);
      assert.match((await box.run(["serve", "--uninstall"])).stdout, /^Removed/);
      assert.throws(() => Deno.statSync(path));
    },
  });
}
