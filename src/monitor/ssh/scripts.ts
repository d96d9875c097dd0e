// The POSIX sh that runs on other machines. It writes nothing, keeps to options that Linux, macOS and busybox share,
// and starts the same number of processes however many records there are. It is terse because every poll sends it.
import { CHOOSE_STAT, type ProcessSource, SHOW_MACHINE_ID, showProcesses } from "../../base/system/remote-shell.ts";
import { shellWord } from "../../base/os/programs.ts";

const PRELUDE = `export LC_ALL=C TZ=UTC;exec 2>/dev/null\n${CHOOSE_STAT}`;

/**
 * Defines `show TAG FILE...`. Each line of each regular file is printed after the tag and the file's number, so no
 * contents can pass for anything else.
 */
const SHOW =
  `show(){ t=$1;shift;for f;do [ -f "$f" -a ! -h "$f" ]||f=;printf '%s\\n' "$f";done|awk -v t=$t '$0!=""{f=$0;while((r=(getline l<f))>0)print t,NR,l;close(f);if(!r)print t,NR}';}`;

/** Keeps each state file, and a heartbeat only where there is none: its recorder never finished setting up. */
const ONE_PER_RECORD = `awk -F/ '{d=NF>2?$2:"."}$NF~/^s/{s[d]=1;print}{h[d]=$0}END{for(d in h)if(!s[d])print h[d]}'`;

/** Ends a `find`, and lists what it finds. */
const LIST = `! -path '*[[:cntrl:]]*' -exec stat $F "$G" {} +`;

/** For when a listing has failed: lists a state file of the mode `?` for each folder that may not be opened. */
const CLOSED_RECORDS =
  `find . -maxdepth 1 -type d ! -name .\\* ! -name lost+found ${LIST}|while read -r m r;do d=./\${r#*/};[ -r "$d" -a -x "$d" ]||printf '? %s/state.json\\n' "$r";done`;

/** Prints the holder of each name whose record is not here. */
const DELETED_RUNS = `for f in ../names/*.run;do [ -f "$f" ]&&read d<"$f"&&[ ! -e "$d" ]&&sed 's/^/held /' "$f";done`;

/** A path as a shell word, with `~` left for the remote side to expand. */
export function remotePath(path: string): string {
  if (!/^~(\/|$)/.test(path)) return shellWord(path.startsWith("/") ? path : `./${path}`);
  return path.length > 1 ? `"$HOME"${shellWord(path.slice(1))}` : '"$HOME"';
}

/** A root behind a folder that may not be entered would otherwise pass for a missing one. */
function inRoot(root: string): string {
  const unseen = `[ -e "$R" ]||ls "$R" 2>&1|grep -q denied$&&echo noread||echo noroot`;
  return `R=${remotePath(root)};[ -r "$R" ]&&cd "$R"||{ ${unseen};exit;}`;
}

/** Without one of these, a folder full of runs would look empty. */
const CHECK_TOOLS = "for p in awk date find sed stat;do command -v $p >/dev/null||echo notool $p;done\n";

export interface ScanRequest {
  root: string;
  /** For the first poll, which also asks for the machine's id. */
  checksTools: boolean;
  /** Whether a partial listing goes on to look for closed records. Most polls need not carry that part. */
  findsClosed: boolean;
  /**
   * The listing comes in two halves, before and after this time, each left out when its checksum is the one given. A
   * busy run then costs a short half and not the whole listing. Null means now.
   */
  split: number | null;
  checksums: { old: string; new: string };
  /** Relative to the root. */
  heartbeats: readonly string[];
  pids: readonly number[];
  /** What worked the last time. */
  source?: ProcessSource;
}

/**
 * Processes come before the listing: a recorder found gone has then already written whatever it was going to. The
 * answer is printed in one piece, since each piece wakes ssh and the viewer.
 */
export function scanScript(request: ScanRequest): string {
  const { root, checksTools, findsClosed, split, checksums, heartbeats, pids, source } = request;
  const ifPartial = findsClosed ? `{ echo partial>&3;${CLOSED_RECORDS};}` : "echo partial>&3";
  const beats = heartbeats.map(shellWord).join(" ");
  const pulses = `set -- ${beats};stat $F "$G" "$@"|sed 's/^/beat-stat /';show beat "$@"
${showProcesses(pids, source)}`;
  return `${PRELUDE}
q(){ ${checksTools ? `${CHECK_TOOLS}${SHOW_MACHINE_ID}\n` : ""}${inRoot(root)}
${heartbeats.length + pids.length > 0 ? `${SHOW}\n${pulses}` : ""}
N=$(date +%s);T=${split ?? "$N"};echo now $N $T;printf 'root %s\\n' "$PWD"
{ L=$({ find . -maxdepth 2 \\( -name state.json -o -name heartbeat.json \\) ${LIST}||${ifPartial};}|${ONE_PER_RECORD});} 3>&1
${DELETED_RUNS}
half(){ H=$(printf %s "$L"|awk "NF&&\\$2$2$T{print \\"$1\\",\\$0}");C=$(printf %s "$H"|{ cksum||md5sum;})
[ "$C" -a "$C" = "$3" ]||printf 'sum %s %s\\n%s\\n' $1 "$C" "$H";}
half old '<' ${shellWord(checksums.old)};half new '>=' ${shellWord(checksums.new)};}
printf %s "$(q)"`;
}

/** `files` are relative to the root. */
export function fetchScript(root: string, files: readonly string[]): string {
  return `${PRELUDE}\n${inRoot(root)}\n${SHOW}\nshow file ${files.map(shellWord).join(" ")}`;
}

/** Prints the file's size on a line and then the bytes; nothing when it is not a regular file. */
export function readScript(path: string, offset: number, length: number): string {
  const from = offset < 0 ? `$((S>${-offset}?S-${-offset}:0))` : offset;
  return `${PRELUDE}
f=${shellWord(path)};[ -f "$f" -a ! -h "$f" -a -r "$f" ]||exit
set -- $(stat $F "$G" "$f");S=$3;echo $S;O=${from};N=$((S-O<${length}?S-O:${length}))
[ $N -le 0 ]||tail -c +$((O+1)) "$f"|head -c $N`;
}
