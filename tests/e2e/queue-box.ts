import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Sandbox } from "../support/cli.ts";

/** A Claude whose task is `NAME|HOW`. It notes its start, and costs 40 cents unless HOW says otherwise. */
const CLAUDE = String.raw`
echo "${"$"}{2%|*}" >>"$BOX/started"
echo '{"type":"system","subtype":"init","session_id":"s'$$'","tools":[]}'
cost=',"total_cost_usd":0.4'
case $2 in
*hold) until [ -e "$BOX/go" ] || [ ! -d "$BOX" ]; do sleep 0.05; done ;;
*costless) cost= ;;
*fail) echo '{"type":"result","subtype":"success","is_error":true,"result":"Invalid API key (req_0000'$$')"}'; exit 1 ;;
esac
echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."'$cost'}'`;

export class QueueBox extends Sandbox {
  constructor() {
    super();
    this.env.BOX = this.path();
    this.script("claude", CLAUDE);
  }

  /** Writes a task file for each name, and returns their paths. */
  tasks(hows: Record<string, string>) {
    return Object.entries(hows).map(([name, how]) => this.write(`tasks/${name}.md`, `${name}|${how}\n`));
  }

  async ok(args: string[]) {
    const { code, stdout, stderr } = await this.run(args);
    assert.equal(code, 0, `${args.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  async add(args: string[]) {
    return (await this.ok(["queue", "add", "--agent", "claude", ...args])).trim().split("\n");
  }

  async queue() {
    return JSON.parse(await this.ok(["queue", "--json"]));
  }

  async healths() {
    return Object.fromEntries(JSON.parse(await this.ok(["list", "--json"])).map(({ name, health }) => [name, health]));
  }

  started() {
    return existsSync(this.path("started")) ? this.read("started").trim().split("\n") : [];
  }

  inHome(path: string) {
    return this.record("..", path);
  }

  override async [Symbol.asyncDispose]() {
    // Neither the server nor the recorders are the sandbox's children.
    await this.run(["queue", "clear"]);
    this.write("go", "");
    await this.run(["queue", "wait", "--timeout", "20s"]);
    await super[Symbol.asyncDispose]();
  }
}
