import { linux } from "./linux.ts";
import { macos } from "./macos.ts";
import type { System } from "./system.ts";

/** For tests: a folder of stand-ins for the programs of macOS. */
const STAND_INS = "AGENT_STREAM_TEST_MACOS";

function chooseSystem(): System {
  // A program that imports the library need not have allowed it to read variables.
  const mayRead = Deno.permissions?.querySync({ name: "env", variable: STAND_INS }).state === "granted";
  const standIns = mayRead && Deno.env.get(STAND_INS);
  return standIns ? macos(standIns) : Deno.build.os === "linux" ? linux : macos();
}

/** The system that this is running on. */
export const system: System = chooseSystem();
