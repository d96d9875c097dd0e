import { NO_STAMP } from "./fingerprint.ts";

/** What an index holds of one record. `stamp` is that of the file which the rest was read from. */
export interface Row {
  id: string;
  stamp: number;
}

type Columns<Each> = { [Key in keyof Each]?: Each[Key][] };

/** Rows kept as one array for each field: an object for each of 20,000 records would cost more than the look-up. */
export class Table<Each extends Row> {
  /** Whether it holds anything that its file does not. */
  changed = false;
  /** The stamp of the folder when its records were listed. */
  listed: number = NO_STAMP;
  readonly #blank: Each;
  readonly #keys: (keyof Each)[];
  readonly #load: (position: number) => unknown[];
  readonly #columns: Columns<Each> = {};

  /** `blank` is a row that says nothing. `load` gives the column of its nth field, when that is first needed. */
  constructor(blank: Each, load: (position: number) => unknown[] = () => []) {
    this.#blank = blank;
    this.#keys = Object.keys(blank) as (keyof Each)[];
    this.#load = load;
  }

  get ids(): readonly string[] {
    return this.column("id");
  }

  get columns(): unknown[][] {
    return this.#keys.map((key) => this.column(key));
  }

  column<Key extends keyof Each>(key: Key): Each[Key][] {
    return this.#columns[key] ??= this.#load(this.#keys.indexOf(key)) as Each[Key][];
  }

  /** The positions of the rows in which a field has this value. */
  find<Key extends keyof Each>(key: Key, value: Each[Key]): number[] {
    const [column, found] = [this.column(key), [] as number[]];
    for (let at = column.indexOf(value); at >= 0; at = column.indexOf(value, at + 1)) found.push(at);
    return found;
  }

  /** Fields that are left out become blank. */
  set(at: number, fields: Partial<Omit<Each, "id">>): void {
    const row = { ...this.#blank, ...fields, id: this.ids[at]! };
    // A row without a stamp is never believed, so it is not worth saving.
    const isKept = row.stamp !== NO_STAMP || this.column("stamp")[at] !== NO_STAMP;
    for (const key of this.#keys) {
      const column = this.column(key);
      this.changed ||= isKept && column[at] !== row[key];
      column[at] = row[key];
    }
  }

  /** Makes the rows those of these ids, in this order. A new one is blank. */
  align(ids: string[]): void {
    const before = this.ids;
    if (ids.length === before.length && ids.every((id, at) => id === before[at])) return;
    const sources = positionsIn(before, ids);
    for (const key of this.#keys) {
      const [column, blank] = [this.column(key), this.#blank[key]];
      this.#columns[key] = key === "id" ? ids as Each[keyof Each][] : sources.map((at) => at < 0 ? blank : column[at]!);
    }
    this.changed = true;
  }
}

/** Where each of `ids` is in `before`, or -1. A folder lists in much the same order each time, so few need a search. */
export function positionsIn(before: readonly string[], ids: readonly string[]): number[] {
  const passed = new Map<string, number>();
  let next = 0;
  const positions = ids.map((id) => {
    if (before[next] !== id && before[next + 1] === id) passed.set(before[next]!, next++);
    return before[next] === id ? next++ : -1;
  });
  for (; next < before.length; next++) passed.set(before[next]!, next);
  return positions.map((position, at) => position < 0 ? passed.get(ids[at]!) ?? -1 : position);
}
