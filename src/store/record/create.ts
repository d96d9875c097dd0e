import type { Header } from "../../model/state/header.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from "../../base/os/files.ts";
import { AppendFile } from "./append-file.ts";
import { identityFromHeader, readHeader } from "./header-file.ts";
import { DisplayWriter } from "./display-writer.ts";
import { isRecord, recordPath } from "./layout.ts";
import { writeMarker } from "./markers.ts";
import { RawCapture } from "./raw-capture.ts";
import { reserveSpace } from "./disk-reserve.ts";

const EXIT_NO_CAPTURE = 97;

export interface NewRecord {
  /** As readers will see it, which differs from the one given where a caller wrote its own first. */
  header: Header;
  raw: RawCapture;
  journal: DisplayWriter;
}

/** Makes a record with all that must exist before its worker starts. `onClaim` runs before there is any state. */
export function createRecord(planned: Header, now: () => number, onClaim: () => void): NewRecord {
  const { dir } = planned;
  const display = claim(dir);
  try {
    onClaim();
    const headerPath = recordPath(dir, fileInfo(recordPath(dir, "header")) ? "launch" : "header");
    replaceFile(headerPath, `${JSON.stringify(planned)}\n`);
    if (planned.task !== null) {
      Deno.writeTextFileSync(recordPath(dir, "task"), `${planned.task}\n`, { mode: PRIVATE_FILE });
    }
    const header = readHeader(dir);
    const record = {
      header,
      raw: new RawCapture(dir, { merged: planned.format === TEXT_FORMAT, twoWay: planned.permission !== undefined }),
      journal: new DisplayWriter(dir, display, identityFromHeader(header), now),
    };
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

export function refuseIfTaken(dir: string): void {
  if (isRecord(dir)) {
    throw new UserError(`${quoted(dir)} already holds a run. Choose another --id or --dir, or leave both out.`);
  }
}

/** Creating `display.txt` is the claim on a folder: of two runs with one id, only one can. */
function claim(dir: string): AppendFile {
  refuseIfTaken(dir);
  try {
    Deno.mkdirSync(dir, { recursive: true, mode: PRIVATE_FOLDER });
    return new AppendFile(recordPath(dir, "display"));
  } catch (error) {
    refuseIfTaken(dir);
    throw new UserError(
      `cannot create the record ${quoted(dir)}: ${
        describeError(error)
      }. Set AGENT_STREAM_HOME or --dir to a writable folder.`,
    );
  }
}
