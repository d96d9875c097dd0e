// For agents that load a plugin of ours into their own process. It sends events through the hook, and takes commands
// from a private folder, so that no port is opened.

import type { JsonObject } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FOLDER, replaceFile } from "../../base/os/files.ts";
import { pollUntil } from "../../base/os/time.ts";

/** On a busy machine, an agent that has just started can leave its timers waiting for many seconds. */
const PICK_UP_PATIENCE_MS = 15_000;

/**
 * JavaScript to start a plugin with. It defines `connect(onCommand)`, which gives `{ send, drain, flush, close }`.
 * Each event gains a `mailbox` for `sendCommand`. Before an exit, await `drain()`: it resolves once all that was sent is
 * recorded, or after 3 s. `flush()` is for where nothing can be awaited, and may overtake a batch that is on its way.
 * Nothing in it throws.
 */
export function pluginLinkSource(hook: readonly string[]): string {
  return `import { spawn, spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";

const [program, ...args] = ${JSON.stringify(hook)};

function connect(onCommand) {
  const mailbox = \`\${tmpdir()}/agent-stream-mail-\${crypto.randomUUID()}\`;
  const queue = [];
  let sending = false;
  const take = () => "[" + queue.splice(0).join(",") + "]";
  const pump = () => {
    if (sending || queue.length === 0) return;
    const sent = () => {
      sending = false;
      pump();
    };
    try {
      const input = take();
      // Detached, so that a window that closes does not take the last events with it.
      const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], detached: true });
      sending = true;
      child.on("error", sent).on("exit", sent).unref();
      child.stdin.on("error", () => {}).end(input);
    } catch {}
  };
  const timer = setInterval(() => {
    try {
      if (lstatSync(mailbox, { throwIfNoEntry: false })?.uid !== process.getuid()) return;
      for (const name of readdirSync(mailbox).filter((name) => name.endsWith(".json"))) {
        const command = JSON.parse(readFileSync(\`\${mailbox}/\${name}\`, "utf8"));
        rmSync(\`\${mailbox}/\${name}\`);
        Promise.resolve(command).then(onCommand).catch(() => {});
      }
    } catch {}
  }, 200);
  timer.unref?.();
  return {
    send(event) {
      try {
        // As text at once, since the agent goes on changing its objects.
        if (queue.push(JSON.stringify({ ...event, mailbox })) === 1) setTimeout(pump, 20);
      } catch {}
    },
    async drain() {
      pump();
      for (let waits = 0; waits < 300 && (sending || queue.length > 0); waits++) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    },
    flush() {
      try {
        if (queue.length > 0) spawnSync(program, args, { input: take(), stdio: ["pipe", "ignore", "ignore"], timeout: 2000 });
      } catch {}
    },
    close: () => clearInterval(timer),
  };
}
`;
}

/** Hands a command to the plugin. Throws, with the command taken back, if the plugin does not take it. */
export async function sendCommand(mailbox: unknown, command: JsonObject): Promise<void> {
  if (typeof mailbox !== "string" || !/^\/.*\/agent-stream-mail-[\da-f-]{36}$/.test(mailbox)) {
    throw new UserError("its plugin has not said how to reach it.", 1);
  }
  Deno.mkdirSync(mailbox, { recursive: true, mode: PRIVATE_FOLDER });
  if (fileInfo(mailbox)?.uid !== Deno.uid()) throw new UserError(`${quoted(mailbox)} belongs to another user.`, 1);
  const path = `${mailbox}/${crypto.randomUUID()}.json`;
  replaceFile(path, JSON.stringify(command));
  await pollUntil(() => !fileInfo(path), PICK_UP_PATIENCE_MS);
  // Whoever removes the file decides: the plugin acts only if it did.
  const wasLeft = await Deno.remove(path).then(() => true, () => false);
  await Deno.remove(mailbox).catch(() => {});
  if (wasLeft) throw new UserError("its plugin did not take the command.", 1);
}
