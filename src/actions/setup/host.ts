// A machine that is being set up, over ssh or not: what is there, and replacing a file without ever leaving half of one.
import { quoted, UserError } from "../../base/os/errors.ts";
import { shellWord } from "../../base/os/programs.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import type { SshConnection } from "../../monitor/ssh/connection.ts";

const MAX_REPLY_BYTES = 4 * 1024 * 1024;
/** Small enough for the share that has been sent to mean something. */
const PIECE_BYTES = 64 * 1024;
const DEADLINE_MS = 180_000;
/** A transfer is given time for a link this slow. A dead link is noticed sooner, by ssh. */
const SLOWEST_BYTES_PER_MS = 20;

/** Defines `sum FILE`, which prints a SHA-256 with the tool that Linux or macOS has. */
export const DEFINE_SUM =
  `sum(){ { sha256sum<"$1"||shasum -a 256<"$1"||openssl dgst -r -sha256<"$1";} 2>/dev/null|cut -c1-64;}`;

export interface Content {
  size: number;
  sha256: string;
  open(): ReadableStream<Uint8Array>;
}

export interface Replacement {
  path: string;
  content: Content;
  /** Where the file that is there now is kept. */
  copy: string;
  /** A program must answer `--version` before it is put in place. Anything else is made private. */
  isProgram?: boolean;
}

export class Host {
  readonly #connection: SshConnection | null;

  /** With no connection, it is this computer. */
  constructor(connection: SshConnection | null) {
    this.#connection = connection;
  }

  /** What an `sh` script printed. It finds `input` on descriptor 3. */
  async run(script: string, input?: Content): Promise<string> {
    const deadlineMs = DEADLINE_MS + Math.ceil((input?.size ?? 0) / SLOWEST_BYTES_PER_MS / 1000) * 1000;
    const stream = input?.open();
    const reply = this.#connection
      ? await this.#connection.run(script, { maxBytes: MAX_REPLY_BYTES, deadlineMs, input: stream })
      : await runHere(script, deadlineMs, stream);
    return new TextDecoder().decode(reply);
  }

  /**
   * Receives a file beside its place, checks it, and renames it into place; a link there is replaced, not followed.
   * Resolves to a program's answer to `--version`. On any failure the old file is as it was.
   */
  async replace({ path, content, copy, isProgram }: Replacement): Promise<string> {
    const check = `chmod 755 "$n"&&v=$("$n" --version 2>&1 3<&-)||{ echo "it does not start there: $v";exit 1;}
v=$(printf '%s\\n' "$v"|grep '^agent-stream [^ ]*$')||{ echo "it is not agent-stream";exit 1;}`;
    // A hard link needs no room on the disk, and the old program's processes keep their file.
    const keep = isProgram ? `rm -f "$c"&&{ ln "$f" "$c" 2>/dev/null||cp -p "$f" "$c";}` : `cat "$f">"$c"`;
    const reply = await this.run(
      `exec 2>&1;${DEFINE_SUM}
f=${shellWord(path)};c=${shellWord(copy)};d=\${f%/*};n=$d/.agent-stream-new-${crypto.randomUUID().slice(0, 8)};v=
trap 'rm -f "$n"' EXIT;trap 'exit 1' HUP INT TERM PIPE
[ ! -d "$f" ]||{ echo "it is a folder";exit 1;}
mkdir -p "$d"||exit;umask 077
find "$d/." ! -name . -prune -name '.agent-stream-new-*' -mmin +60 -exec rm -f {} + 2>/dev/null
cat <&3 >"$n"||exit
[ "$(sum "$n")" = ${content.sha256} ]||{ echo "it did not arrive whole";exit 1;}
${isProgram ? check : ""}
[ ! -e "$f" ]||{ ${keep};}||{ rm -f "$c";exit 1;}
mv -f "$n" "$f"&&echo "replaced $v"`,
      content,
    );
    const last = reply.trimEnd().split("\n").at(-1)!;
    if (/^replaced\b/.test(last)) return last.slice("replaced ".length);
    const said = /^it (does|did|is) .*/ms.exec(reply)?.[0] ?? last.split(": ").at(-1)!;
    const cause = truncateLine(said, 300).replace(/[.:\s]+$/, "") || "the shell there was ended";
    throw new UserError(`cannot install ${quoted(path)}: ${cause}. Nothing was replaced.`, 1);
  }
}

async function runHere(script: string, deadlineMs: number, input?: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", `exec 3<&0 </dev/null\n${script}`],
    stdin: input ? "piped" : "null",
    stdout: "piped",
    stderr: "null",
    signal: AbortSignal.timeout(deadlineMs),
  }).spawn();
  // A script that stops reading says why.
  input?.pipeTo(child.stdin).catch(() => {});
  return (await child.output()).stdout;
}

export async function contentOf(bytes: Uint8Array<ArrayBuffer>): Promise<Content> {
  const sha256 = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
  function* pieces(): Generator<Uint8Array> {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
  }
  return { size: bytes.length, sha256, open: () => ReadableStream.from(pieces()) };
}
