import { quoted } from "../../base/os/errors.ts";
import { shellWord } from "../../base/os/programs.ts";
import { FILES } from "../../store/record/layout.ts";
import type { SshConnection } from "../ssh/connection.ts";
import { GarbledReply } from "../ssh/frame.ts";
import { remotePath } from "../ssh/scripts.ts";
import { type Catch, type Sieve, SIFTED_FILES, type SiftedFile, type Sifter, TASK_IN_STATE } from "./sieve.ts";

const MAX_REPLY_MIB = 64;
const DEADLINE_MS = 120_000;
/** A folder's name holds no slash, so no line of a file can pass for anything else. */
const PLACE = /^(?:(missing|unreadable) )?\.\/([^/]+)\/([\w.]*)(?::(\d+):)?/;

/** Sifts the records of another machine where they lie, with its `sh`, `xargs` and `grep`. */
export function remoteSifter(connection: SshConnection, root: string, mayBeMissing: boolean): Sifter {
  return async (sieve, into) => {
    const options = { maxBytes: MAX_REPLY_MIB * 2 ** 20, deadlineMs: DEADLINE_MS };
    const reply = await connection.run(siftScript(root, sieve), options).catch((error) => {
      if (!(error instanceof GarbledReply) || !error.message.includes("does not end")) throw error;
      throw new Error(`more than ${MAX_REPLY_MIB} MiB of its lines could match. Search for something rarer`);
    });
    const lines = new TextDecoder().decode(reply).split("\n");
    const missingTool = lines.find((line) => line.startsWith("notool "));
    if (missingTool) throw new Error(`it has no ${quoted(missingTool.slice(7))} on its PATH`);
    if (lines[0] === "noroot" && mayBeMissing) return;
    if (lines[0] === "noroot") throw new Error(`there is no runs folder ${quoted(root)}`);
    if (lines[0] === "noread") throw new Error(`the runs folder ${quoted(root)} cannot be read`);
    if (lines.includes("failed") || !lines.includes("end")) throw new Error("its grep or xargs failed");
    for (const line of lines) take(line, into);
  };
}

function take(line: string, into: Catch): void {
  const [place, trouble, record, name, number] = PLACE.exec(line) ?? [];
  if (place === undefined) return;
  const file = SIFTED_FILES.find((each) => FILES[each] === name) ?? null;
  if (trouble) into.trouble(record!, file, trouble as "missing" | "unreadable");
  else if (name === FILES.state) into.taskInState(record!);
  else if (file && number) into.line(record!, file, Number(number), line.slice(place.length));
}

/** The patterns travel in a variable, and are never read as shell code. Troubles wait until grep has finished writing. */
function siftScript(root: string, { patterns, files, only }: Sieve): string {
  const records = only?.map((name) => shellWord(`./${name}`)).join(" ") ??
    `./* ./.[!.]*;[ -e ${FILES.state} -o -e ${FILES.display} -o -e ${FILES.events} ]&&set -- ./.`;
  // Given no file, grep would read its input.
  const grep = (flags: string): string =>
    `xargs -0 sh -c 'grep ${flags} /dev/null "$@";[ $? -le 1 ]||echo failed' sh||echo failed`;
  const taskless =
    `for d;do f=$d/${FILES.state};[ ! -e "$d/${FILES.task}" -a ! -h "$d" ]&&plain&&printf '%s\\0' "$f";done`;
  return `export LC_ALL=C P=${shellWord(patterns.join("|"))} T=${shellWord(TASK_IN_STATE)};exec 2>/dev/null
for p in grep xargs;do command -v $p >/dev/null||{ echo notool $p;exit;};done
R=${remotePath(root)};[ -r "$R" ]&&cd "$R"||{ [ -e "$R" ]&&echo noread||echo noroot;exit;}
set -- ${records}
plain(){ [ -f "$f" -a ! -h "$f" -a -r "$f" ];}
list(){ for d;do
if [ -h "$d" ];then echo "unreadable $d/" >&4;continue;fi;[ -d "$d" ]||continue
for n in ${files.map((file: SiftedFile) => FILES[file]).join(" ")};do f=$d/$n
if plain;then printf '%s\\0' "$f";elif [ -e "$f" -o -h "$f" -o ! -x "$d" ];then printf 'unreadable %s\\n' "$f" >&4
elif [ $n = ${FILES.display} ]&&[ -e "$d/${FILES.state}" -o -e "$d/${FILES.events}" ];then printf 'missing %s\\n' "$f" >&4;fi;done;done;}
{ B=$({ list "$@"|{ ${grep('-ainE -e "$P"')};} >&3;} 4>&1);} 3>&1
printf '%s\\n' "$B"
${files.includes("task") ? `${taskless}|${grep('-l -e "$T"')}` : ""}
echo end`;
}
