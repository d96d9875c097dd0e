// An index on disk. It is only a cache, so whatever is wrong with one means an empty table, and never an error.
import { fileInfo, listFolder, PRIVATE_FILE, PRIVATE_FOLDER, readPart, removeQuietly } from "../../base/os/files.ts";
import { dirname } from "../../base/os/paths.ts";
import { buildName } from "../../base/os/self.ts";
import { homeFolder } from "../record/layout.ts";
import { hashText, hashWords } from "./fingerprint.ts";
import { type Row, Table } from "./table.ts";

/** Fewer records than this are read as fast as their index would be. */
export const FEWEST_INDEXED = 200;

const SCHEMA = "agent-stream/index/1";
const MAX_INDEX_BYTES = 256 * 1024 * 1024;
/** The first line, with its newline. */
const CHECKSUM_BYTES = 16;
const NEWLINE = 0x0a;
const UNUSED_MS = 30 * 86_400_000;

export interface IndexName<Each extends Row> {
  kind: string;
  /** The folder of records, and its machine if that is not this one. */
  place: string;
  blank: Each;
}

export function loadIndex<Each extends Row>(name: IndexName<Each>): Table<Each> {
  try {
    const bytes = readPart(indexPath(name), 0, MAX_INDEX_BYTES)?.bytes;
    const decode = (part: Uint8Array): string => new TextDecoder().decode(part);
    if (!bytes || decode(bytes.subarray(0, CHECKSUM_BYTES)) !== checksumLine(bytes)) return new Table(name.blank);
    const [about, listed, ...columns] = splitLines(bytes.subarray(CHECKSUM_BYTES));
    if (decode(about!) !== aboutLine(name)) return new Table(name.blank);
    const table = new Table(name.blank, (position) => JSON.parse(decode(columns[position]!)));
    table.listed = Number(decode(listed!));
    return table;
  } catch {
    return new Table(name.blank);
  }
}

/** Commands that race need no lock: each puts a whole file in place, and every row in it is true of its stamp. */
export function saveIndex<Each extends Row>(name: IndexName<Each>, table: Table<Each>): void {
  if (!table.changed || table.ids.length < FEWEST_INDEXED) return;
  table.changed = false;
  let temporary = "";
  try {
    // Under sudo, the files would be root's in a user's home.
    const home = fileInfo(`${homeFolder()}/.`) ?? fileInfo(`${dirname(homeFolder())}/.`);
    if (home?.uid !== Deno.uid()) return;
    const path = indexPath(name);
    Deno.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
    const lines = [aboutLine(name), table.listed, ...table.columns.map((column) => JSON.stringify(column))];
    const padded = new TextEncoder().encode(`${" ".repeat(CHECKSUM_BYTES)}${lines.join("\n")}\n   `);
    const bytes = padded.subarray(0, padded.length - padded.length % 4);
    bytes.set(new TextEncoder().encode(checksumLine(bytes)));
    temporary = `${path}.${crypto.randomUUID()}.tmp`;
    Deno.writeFileSync(temporary, bytes, { createNew: true, mode: PRIVATE_FILE });
    Deno.renameSync(temporary, path);
    removeUnused(dirname(path));
  } catch {
    removeQuietly(temporary);
  }
}

function indexPath({ kind, place }: IndexName<Row>): string {
  return `${homeFolder()}/index/${kind}-${hashText(place).toString(16)}`;
}

/** Another build may judge a record differently, so it makes an index of its own. */
function aboutLine({ place, blank }: IndexName<Row>): string {
  return JSON.stringify({ schema: SCHEMA, build: buildName(), place, columns: Object.keys(blank) });
}

/** Throws for a length that no index has. */
function checksumLine(file: Uint8Array): string {
  const words = new Int32Array(file.buffer, file.byteOffset + CHECKSUM_BYTES, (file.length - CHECKSUM_BYTES) / 4);
  return `${hashWords(words).toString(16).padStart(CHECKSUM_BYTES - 1, "0")}\n`;
}

function splitLines(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let from = 0, end; (end = bytes.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
    lines.push(bytes.subarray(from, end));
  }
  return lines;
}

let tidied = false;

/** Removes the indexes of places that are no longer looked at, and what a killed command left half written. */
function removeUnused(folder: string): void {
  if (tidied) return;
  tidied = true;
  for (const { name } of listFolder(folder)) {
    const ours = /^[a-z]+-[\da-f]+(\.[\da-f-]{36}\.tmp)?$/.exec(name);
    const age = Date.now() - (fileInfo(`${folder}/${name}`)?.mtime?.getTime() ?? Infinity);
    if (ours && age > (ours[1] ? 60_000 : UNUSED_MS)) removeQuietly(`${folder}/${name}`);
  }
}
