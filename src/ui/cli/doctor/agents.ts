import { AGENTS } from "../../../agents/registry.ts";
import { findProgram } from "../../../base/os/programs.ts";
import { failure, type Finding, note, ok } from "./finding.ts";

const ANY_REQUEST = { task: "task", model: null, resume: null, extraArgs: [], usageFile: "", recordDir: "/" };

/** Which agents' programs are on the PATH. None is started. */
export function checkAgents(cwd: string): Finding[] {
  return AGENTS.flatMap(({ name, launch, install }) => {
    const program = launch?.(ANY_REQUEST).command[0];
    if (!program) return [];
    const found = findProgram(program, cwd);
    if ("path" in found) return ok(name, found.path);
    if (found.problem === "missing") return note(name, `${program} is not on the PATH`, install);
    return failure(name, `${program} is on the PATH but is not executable`, "Run chmod +x on it, or install it again.");
  });
}
