import { runsFolder } from "../../../store/record/layout.ts";
import { describeError } from "../../../base/os/errors.ts";
import { fileInfo } from "../../../base/os/files.ts";
import { dirname } from "../../../base/os/paths.ts";
import { failure, type Finding, ok } from "./finding.ts";

/** Whether a run could be recorded. It tries, because permissions do not show a full or read-only disk. */
export function checkHome(): Finding {
  let runs: string | undefined;
  try {
    let nearest = runs = runsFolder();
    while (nearest !== "/" && !fileInfo(nearest)) nearest = dirname(nearest);
    const probe = Deno.makeTempFileSync({ dir: nearest, prefix: ".agent-stream-doctor-" });
    try {
      Deno.writeTextFileSync(probe, "probe");
    } finally {
      Deno.removeSync(probe);
    }
    return ok("home", `${runs} ${nearest === runs ? "is writable" : "will be made by the first run"}`);
  } catch (error) {
    if (runs === undefined) return failure("home", "HOME is not set", "Set HOME or AGENT_STREAM_HOME.");
    const fix = "Make it a folder that you can write to, or set AGENT_STREAM_HOME to one.";
    return failure("home", `${runs} cannot be written: ${describeError(error)}`, fix);
  }
}
