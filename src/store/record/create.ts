import { forgetSeatEnding } from "../seat-endings.ts";
import type { Header } from "../../model/state/header.ts";
import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { AppendFile } from "./append-file.ts";
import { readHeader } from "./header-file.ts";
import { saveFingerprints } from "./fingerprints.ts";
import { RecordWriter } from "./writer.ts";
import { isRecord, recordPath } from "./layout.ts";
import { reserveSpace, writeMarker } from "./ending-files.ts";

const EXIT_NO_CAPTURE = 97;

/** Makes a record with all that must exist before its worker starts. `onClaim` runs before there is any state. */
export function createRecord(planned: Header, onClaim: () => void): RecordWriter {
  const { dir } = planned;
  const display = claim(dir, planned.spec?.queue !== undefined);
  try {
    onClaim();
    const headerPath = recordPath(
      dir,
      fileInfo(recordPath(dir, "header")) && !planned.spec?.queue ? "launch" : "header",
    );
    replaceFile(headerPath, `${JSON.stringify(planned)}\n`);
    // It is read back, since a caller may have written a header of its own first.
    const header = readHeader(dir);
    const task = planned.task ?? header.task;
    if (task !== null) Deno.writeTextFileSync(recordPath(dir, "task"), `${task}\n`, { mode: PRIVATE_FILE });
    saveFingerprints(dir, Deno.env.toObject());
    const record = new RecordWriter(header, display);
    if (planned.seat && planned.name) forgetSeatEnding(planned.name);
    reserveSpace(dir);
    return record;
  } catch (error) {
    const reason = `cannot write the record in ${quoted(dir)}: ${describeError(error)}`;
    writeMarker(dir, "startup", reason);
    throw new UserError(
      `${reason}. The worker was not started; free some space or choose another --dir.`,
      EXIT_NO_CAPTURE,
    );
  }
}

/** Empties a folder in which a record was begun and nothing was ever recorded, so that it can be begun again. */
export function clearUnfinished(dir: string): void {
  for (const file of ["header", "display", "events", "timing"] as const) removeQuietly(recordPath(dir, file));
}

export function refuseIfTaken(dir: string): void {
  if (isRecord(dir)) {
    throw new UserError(`${quoted(dir)} already holds a run. Choose another --id or --dir, or leave both out.`);
  }
}

/** Creating `display.txt` is the claim on a folder: of two runs with one id, only one can. */
function claim(dir: string, wasQueued: boolean): AppendFile {
  if (!wasQueued) refuseIfTaken(dir);
  try {
    Deno.mkdirSync(dir, { recursive: true, mode: PRIVATE_FOLDER });
    return new AppendFile(recordPath(dir, "display"));
  } catch (error) {
    if (!wasQueued) refuseIfTaken(dir);
    throw new UserError(
      `cannot create the record ${quoted(dir)}: ${
        describeError(error)
      }. Set AGENT_STREAM_HOME or --dir to a writable folder.`,
    );
  }
}
