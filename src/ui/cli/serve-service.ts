// The words of `serve --install` and `serve --uninstall`.
import { installPageService, uninstallPageService } from "../../actions/service/page-service.ts";
import { print } from "../../base/os/stdio.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

export async function install(flags: readonly string[]): Promise<void> {
  const { path, log } = await installPageService(flags);
  const lines = [
    `Installed ${truncateLine(path, 300)}. It starts now and at each login.`,
    ...log === null ? ["To keep it running after you log out: loginctl enable-linger"] : [],
    `If the page does not open, see: ${
      log === null ? "journalctl --user -u agent-stream-serve" : truncateLine(log, 300)
    }`,
  ];
  await print(`${lines.join("\n")}\n`);
}

export async function uninstall(): Promise<number> {
  const removed = await uninstallPageService();
  await print(removed ? `Removed ${truncateLine(removed.path, 300)}. The runs carry on.\n` : "It is not installed.\n");
  if (removed?.failure) await print(`The page may be served until the next restart: ${removed.failure}.\n`);
  return removed?.failure ? 1 : 0;
}
