/** deno task test:agents [NAME...] [deno test flags]: real agents against the mock model, with no network. */
import { join } from "node:path";
import {
  type AgentName,
  binFolder,
  installFolder,
  NODE_PACKAGE,
  PINNED,
  type PinnedAgent,
  typesFolder,
} from "../tests/real-agents/pinned.ts";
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

/** A package that is only read needs neither its programs nor its peers. */
const TYPES_ONLY = ["--omit=optional", "--legacy-peer-deps", "--ignore-scripts"];

function agentName(name: string): AgentName {
  if (Object.hasOwn(PINNED, name)) return name as AgentName;
  throw new TaskError(`no agent is called "${name}". Choose from ${Object.keys(PINNED).join(", ")}.`);
}

/** The test files of one agent. They are listed, not matched, because `claude-agent-acp` is no part of `claude`. */
function testFiles(name: AgentName): string[] {
  return ["", "-catalogue", "-truth", "-interactive", "-resume"]
    .map((part) => join(root, `tests/real-agents/${name}${part}_test.ts`))
    .filter((file) => exists(file));
}

async function install(folder: string, specifier: string, npmFlags: string[] = []): Promise<void> {
  const finished = join(folder, `installed-${specifier.replaceAll("/", "-")}`);
  if (exists(finished)) return;
  console.error(`Installing ${specifier}`);
  if (exists(folder)) await Deno.remove(folder, { recursive: true });
  await Deno.mkdir(folder, { recursive: true });
  const env = { PATH: `${binFolder("node")}:${Deno.env.get("PATH")}` };
  const args = ["install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", ...npmFlags, specifier];
  await output("npm", args, specifier === NODE_PACKAGE ? {} : { env });
  await Deno.writeTextFile(finished, "");
}

await task("test:agents", async () => {
  const firstFlag = Deno.args.findIndex((arg) => arg.startsWith("-"));
  const named = (firstFlag < 0 ? Deno.args : Deno.args.slice(0, firstFlag)).map(agentName);
  const flags = Deno.args.slice(named.length);
  const names = named.length ? named : Object.keys(PINNED).map(agentName).filter((name) => testFiles(name).length > 0);
  const untested = names.find((name) => testFiles(name).length === 0);
  if (untested) throw new TaskError(`tests/real-agents/${untested}_test.ts does not exist.`);

  if (Deno.build.os !== "linux") throw new TaskError("real agents run in a network namespace, which needs Linux.");
  await output("unshare", [...ISOLATE, "true"]).catch((error: Error) => {
    throw new TaskError(`cannot make a network namespace; it needs iproute2 and user namespaces. ${error.message}`);
  });
  await install(installFolder("node"), NODE_PACKAGE);
  for (const name of names) {
    const agent: PinnedAgent = PINNED[name];
    await install(installFolder(name), agent.package);
    if (agent.types) await install(typesFolder(name), agent.types, TYPES_ONLY);
  }

  const files = [
    ...names.flatMap(testFiles),
    join(root, "tests/real-agents/limit_test.ts"),
    join(root, "tests/real-agents/verify_test.ts"),
    join(root, "tests/real-agents/night_test.ts"),
  ];
  // Nothing can be downloaded once inside.
  await output(Deno.execPath(), ["install", "--entrypoint", ...files]);
  const env = { AGENT_STREAM_BIN: await executableUnderTest(), AGENTS_UNDER_TEST: names.join(" ") };
  return await run("unshare", [...ISOLATE, Deno.execPath(), "test", "-A", "--no-check", ...flags, ...files], { env });
});
