// Copilot's plan is a `todos` table that the model edits with SQL. The stream shows only the SQL, so we keep a copy.
import type { Narrator } from "../narrator/narrator.ts";
import { type PlanItem, planStatus } from "../narrator/plan.ts";
import { type Expression, parseStatements, type Row, type Statement, UnknownSql } from "./sql.ts";

const BLANK_ROW: Row = { id: null, title: null, status: "pending" };
const MAX_ROWS = 2000;
const MAX_SCRIPT_LENGTH = 256 * 1024;

type Assignment = [column: string, value: Expression];

export function isAboutPlan(script: string): boolean {
  return parseStatements(script.slice(0, MAX_SCRIPT_LENGTH)).some((sql) =>
    sql.mentions("todos") || sql.mentions("todo_deps")
  );
}

export class TodoTable {
  #rows: Row[];

  constructor(rows: Row[] = []) {
    this.#rows = rows;
  }

  get rows(): Row[] {
    return this.#rows;
  }

  get plan(): PlanItem[] {
    return this.#rows.map((row) => ({ text: row.title || row.id || "?", status: planStatus(row.status) }));
  }

  /** Applies a script that the agent ran, and tells the plan as it then stands. */
  follow(script: string, out: Narrator): void {
    const hadPlan = this.#rows.length > 0;
    if (!this.#run(script)) out.warning("the plan may be out of date: its SQL could not be followed");
    if (hadPlan && this.#rows.length === 0) out.planRemoved();
    else out.plan(this.plan);
  }

  /** Runs a script on the copy. Returns false if some change in it could not be followed. */
  #run(script: string): boolean {
    if (script.length > MAX_SCRIPT_LENGTH) return false;
    let followed = true;
    for (const sql of parseStatements(script).filter((each) => each.mentions("todos"))) {
      try {
        this.#rows = this.#apply(sql);
      } catch {
        followed = false;
      }
    }
    return followed;
  }

  #apply(sql: Statement): Row[] {
    if (sql.take("insert", "or", "ignore")) return this.#insert(sql, "ignore");
    if (sql.take("insert", "or", "replace") || sql.take("replace") || sql.take("insert")) {
      return this.#insert(sql, "replace");
    }
    if (sql.take("update")) return sql.name() === "todos" ? this.#update(sql) : this.#rows;
    if (sql.take("delete", "from")) {
      if (sql.name() !== "todos") return this.#rows;
      const matches = parseCondition(sql);
      return this.#rows.filter((row) => !matches(row));
    }
    if (sql.take("drop", "table", "todos") || sql.take("drop", "table", "if", "exists", "todos")) return [];
    if (sql.take("with") && ["insert", "update", "delete"].some((verb) => sql.mentions(verb))) throw new UnknownSql();
    return this.#rows;
  }

  #insert(sql: Statement, onConflict: "ignore" | "replace"): Row[] {
    sql.expect("into");
    if (sql.name() !== "todos") return this.#rows;
    const named = !sql.take("values");
    const columns = named ? sql.bracketed(() => sql.name()) : ["id", "title", "description", "status"];
    if (named) sql.expect("values");
    const added = sql.list(() => sql.bracketed(() => sql.expression()))
      .map((values) => applyAssignments(BLANK_ROW, values.map((value, at) => [columns[at] ?? "", value])));
    let upsert: Assignment[] | null = onConflict === "ignore" ? [] : null;
    if (sql.take("on", "conflict")) {
      sql.take("(", "id", ")");
      sql.expect("do");
      upsert = sql.take("update") ? parseAssignments(sql) : (sql.expect("nothing"), []);
    }
    sql.expectEnd();

    const rows = new Map<unknown, Row>(this.#rows.map((row) => [row.id ?? row, row]));
    for (const row of added) {
      const old = rows.get(row.id);
      const excluded = Object.fromEntries(Object.entries(row).map(([column, value]) => [`excluded.${column}`, value]));
      rows.set(row.id ?? row, old && upsert ? applyAssignments({ ...old, ...excluded }, upsert) : row);
    }
    if (rows.size > MAX_ROWS) throw new UnknownSql();
    return [...rows.values()];
  }

  #update(sql: Statement): Row[] {
    const changes = parseAssignments(sql);
    const matches = parseCondition(sql);
    return this.#rows.map((row) => matches(row) ? applyAssignments(row, changes) : row);
  }
}

function parseAssignments(sql: Statement): Assignment[] {
  sql.expect("set");
  return sql.list(() => {
    const column = sql.name();
    sql.expect("=");
    return [column, sql.expression()];
  });
}

/** Returns the changed row. Columns that the plan does not show are never worked out. */
function applyAssignments(row: Row, changes: Assignment[]): Row {
  const shown = changes.filter(([column]) => Object.hasOwn(BLANK_ROW, column));
  return { ...row, ...Object.fromEntries(shown.map(([column, value]) => [column, value(row)])) };
}

function parseCondition(sql: Statement): (row: Row) => boolean {
  const where = sql.take("where") ? sql.expression() : null;
  sql.expectEnd();
  return (row) => where === null || where(row) === "1";
}
