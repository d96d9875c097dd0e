import assert from "node:assert/strict";
import { sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

/** An ACP agent that asks COUNT permissions at once, and withdraws nothing. */
const AGENT = `
read l; id() { echo "$l" | sed 's/.*"id":\\([^,}]*\\).*/\\1/'; }
echo '{"jsonrpc":"2.0","id":'$(id)',"result":{"protocolVersion":1}}'
read l; echo '{"jsonrpc":"2.0","id":'$(id)',"result":{"sessionId":"s"}}'
read l; for i in $(seq $0); do
  echo '{"jsonrpc":"2.0","id":"p'$i'","method":"session/request_permission","params":{"sessionId":"s",'\\
'"toolCall":{"toolCallId":"t'$i'","title":"step '$i'"},"options":[{"optionId":"y","name":"Yes","kind":"allow_once"},'\\
'{"optionId":"n","name":"No","kind":"reject_once"}]}}'
done; cat > /dev/null`;

for (const [asked, answered, open] of [[260, 256, 4], [1003, 0, 1000]]) {
  Deno.test(`with ${answered} of ${asked} requests answered a run is blocked on ${open}`, async () => {
    await using box = sandbox();
    box.spawn(["run", "--id", "a", "--agent", "acp", "--permission", "ask", "go", "--", "sh", "-c", AGENT, `${asked}`]);
    await eventually(() => assert.match(box.read(box.record("a", "display.txt")), new RegExp(`step ${asked}`)));
    for (let n = 1; n <= answered; n++) box.write(box.record("a", `control/r${n}.json`), '{"how":"allow"}');
    await eventually(async () => {
      const [{ health, state }] = JSON.parse((await box.run(["list", "--json"])).stdout);
      assert.deepEqual([health, state.requests.length], ["blocked", open]);
    });
    assert.equal(/Too many requests/.test(box.read(box.record("a", "display.txt"))), asked > 1000);
  });
}
