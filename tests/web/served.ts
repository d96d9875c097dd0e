import type { Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

/** Starts `serve` on a free port. It ends with the sandbox. */
export async function serve(box: Sandbox, ...flags: string[]) {
  const process = box.spawn(["serve", "--port", "0", ...flags]);
  const [link, origin, token] = await eventually(() => /^(http:.*)\/login\?token=(.*)$/m.exec(process.stdout) ?? false);
  const ask = (path: string, body?: object, headers: Record<string, string> = { Authorization: `Bearer ${token}` }) =>
    fetch(origin + path, { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, redirect: "manual" });
  const status = async (...args: Parameters<typeof ask>) => {
    const response = await ask(...args);
    await response.body?.cancel();
    return response.status;
  };
  return { process, link, origin, token, ask, status };
}
