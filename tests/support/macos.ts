/** Puts the executable on its macOS side, with the stand-ins in macos/. On a Mac it is there already. */
export const STAND_INS = `${import.meta.dirname}/macos`;
export const ON_MACOS = { AGENT_STREAM_TEST_MACOS: STAND_INS };
/** As inside the sandbox of Codex or Claude, which refuses `ps` and the boot id. */
export const IN_MACOS_SANDBOX = { AGENT_STREAM_TEST_MACOS: `${STAND_INS}/sandboxed` };

/** What every sandbox of this test file adds to its environment. */
export const systemVariables: { AGENT_STREAM_TEST_MACOS?: string } = {};

export const isMacos = () => Deno.build.os === "darwin" || "AGENT_STREAM_TEST_MACOS" in systemVariables;

/** Has the tests that `load` defines run on the macOS side. The stand-ins read /proc, so they need Linux. */
export async function onMacos(load: () => unknown): Promise<void> {
  if (Deno.build.os !== "linux") return;
  Object.assign(systemVariables, ON_MACOS);
  await load();
}
