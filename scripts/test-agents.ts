/** deno task test:agents [NAME...] [deno test flags]: real agents against the mock model, with no network. */
import { join } from "node:path";
import { type AgentName, binFolder, installFolder, NODE_PACKAGE, PINNED } from "../tests/real-agents/pinned.ts";
import { executableUnderTest } from "./build.ts";
import { exists, output, root, run, task, TaskError } from "./project.ts";

/** Runs the rest of the command in a new network namespace, which has only loopback. */
const ISOLATE = [
  "--map-root-user",
  "--net",
  "sh",
  "-c",
  'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
  "sh",
];

function agentName(name: string): AgentName {
  if (Object.hasOwn(PINNED, name)) return name as AgentName;
  throw new TaskError(`no agent is called "${name}". Choose from ${Object.keys(PINNED).join(", ")}.`);
}

async function install(name: AgentName | "node", specifier: string): Promise<void> {
  const folder = installFolder(name);
  const finished = join(folder, `installed-${specifier.replaceAll("/", "-")}`);
  if (exists(finished)) return;
  console.error(`Installing ${specifier}`);
  if (exists(folder)) await Deno.remove(folder, { recursive: true });
  await Deno.mkdir(folder, { recursive: true });
  const env = { PATH: `${binFolder("node")}:${Deno.env.get("PATH")}` };
  const args = ["install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", specifier];
  await output("npm", args, name === "node" ? {} : { env });
  await Deno.writeTextFile(finished, "");
}

await task("test:agents", async () => {
  const firstFlag = Deno.args.findIndex((arg) => arg.startsWith("-"));
  const named = (firstFlag < 0 ? Deno.args : Deno.args.slice(0, firstFlag)).map(agentName);
  const flags = Deno.args.slice(named.length);
  const testFile = (name: AgentName): string => join(root, `tests/real-agents/${name}_test.ts`);
  const names = named.length ? named : Object.keys(PINNED).map(agentName).filter((name) => exists(testFile(name)));

  if (Deno.build.os !== "linux") throw new TaskError("real agents run in a network namespace, which needs Linux.");
  await output("unshare", [...ISOLATE, "true"]).catch((error: Error) => {
    throw new TaskError(`cannot make a network namespace; it needs iproute2 and user namespaces. ${error.message}`);
  });
  await install("node", NODE_PACKAGE);
  for (const name of names) await install(name, PINNED[name].package);

  const files = names.map(testFile);
  if (names.includes("claude")) files.push(join(root, "tests/real-agents/interactive_test.ts"));
  const missing = files.find((file) => !exists(file));
  if (missing) throw new TaskError(`the agent is installed, but ${missing} does not exist.`);
  // Nothing can be downloaded once inside.
  await output(Deno.execPath(), ["install", "--entrypoint", ...files]);
  const env = { AGENT_STREAM_BIN: await executableUnderTest() };
  return await run("unshare", [...ISOLATE, Deno.execPath(), "test", "-A", "--no-check", ...flags, ...files], { env });
});
