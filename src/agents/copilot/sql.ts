// As much SQLite as models use to keep a to-do list. Anything beyond it throws `UnknownSql`.

export type Row = Record<string, Value>;
export type Value = string | null;
export type Expression = (row: Row) => Value;

export class UnknownSql extends Error {}

const TOKEN = /--[^\n]*|\/\*.*?(?:\*\/|$)|(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|\w+|<>|!=|==|\|\||\S/gs;
/** Far more than a plan shows of an item. `title || title` could otherwise double one without end. */
const MAX_VALUE = 1000;
const truth = (holds: boolean): Value => holds ? "1" : "0";

/** The statements of a script. Comments are dropped, and all but quoted text is put in lower case. */
export function parseStatements(script: string): Statement[] {
  const statements: string[][] = [[]];
  for (const [token] of script.matchAll(TOKEN)) {
    if (token === ";") statements.push([]);
    else if (!/^(--|\/\*)/.test(token)) statements.at(-1)?.push(/^['"]/.test(token) ? token : token.toLowerCase());
  }
  return statements.filter((tokens) => tokens.length > 0).map((tokens) => new Statement(tokens));
}

export class Statement {
  readonly #tokens: string[];
  #at = 0;

  constructor(tokens: string[]) {
    this.#tokens = tokens;
  }

  mentions(name: string): boolean {
    return this.#tokens.some((token) => token[0] !== "'" && unquoted(token).toLowerCase() === name);
  }

  /** Moves past these tokens if they come next. */
  take(...tokens: string[]): boolean {
    const found = tokens.every((token, ahead) => this.#tokens[this.#at + ahead] === token);
    if (found) this.#at += tokens.length;
    return found;
  }

  expect(...tokens: string[]): void {
    if (!this.take(...tokens)) throw new UnknownSql();
  }

  expectEnd(): void {
    if (this.#at < this.#tokens.length && !this.take("returning")) throw new UnknownSql();
  }

  name(): string {
    return unquoted(this.#next()).toLowerCase();
  }

  /** One or more things with commas between them. */
  list<T>(read: () => T): T[] {
    const members = [read()];
    while (this.take(",")) members.push(read());
    return members;
  }

  bracketed<T>(read: () => T): T[] {
    this.expect("(");
    const members = this.list(read);
    this.expect(")");
    return members;
  }

  expression(): Expression {
    const first = this.#conjunction();
    if (!this.take("or")) return first;
    const second = this.expression();
    return (row) => truth(first(row) === "1" || second(row) === "1");
  }

  #conjunction(): Expression {
    const first = this.#comparison();
    if (!this.take("and")) return first;
    const second = this.#conjunction();
    return (row) => truth(first(row) === "1" && second(row) === "1");
  }

  #comparison(): Expression {
    const left = this.#concatenation();
    const negated = this.take("not");
    if (this.take("in")) {
      const choices = this.bracketed(() => this.expression());
      return (row) => {
        const value = left(row);
        return truth(choices.some((choice) => choice(row) === value) !== negated);
      };
    }
    if (this.take("like")) {
      const pattern = this.#concatenation();
      return (row) => truth(isLike(left(row) ?? "", pattern(row) ?? "") !== negated);
    }
    const equal = this.take("=") || this.take("==");
    if (negated) throw new UnknownSql();
    if (!equal && !this.take("!=") && !this.take("<>")) return left;
    const right = this.#concatenation();
    return (row) => truth((left(row) === right(row)) === equal);
  }

  #concatenation(): Expression {
    const first = this.#term();
    if (!this.take("||")) return first;
    const rest = this.#concatenation();
    return (row) => `${first(row) ?? ""}${rest(row) ?? ""}`.slice(0, MAX_VALUE);
  }

  #term(): Expression {
    if (this.take("case")) return this.#case();
    if (this.take("null")) return () => null;
    if (this.take("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    const token = this.#next();
    const literal = unquoted(token).slice(0, MAX_VALUE);
    if (/^['\d]/.test(token)) return () => literal;
    const column = this.take(".") ? `${token === "excluded" ? "excluded." : ""}${this.name()}` : unquoted(token);
    // A function such as datetime('now') matters only if its value is asked for.
    const isCall = this.take("(", ")") || (this.#tokens[this.#at] === "(" && this.bracketed(() => this.expression()));
    return (row) => {
      if (!isCall && Object.hasOwn(row, column)) return row[column] ?? null;
      // SQLite reads a double-quoted name that is no column as text.
      if (token[0] === '"') return literal;
      throw new UnknownSql();
    };
  }

  #case(): Expression {
    const subject: Expression = this.#tokens[this.#at] === "when" ? () => "1" : this.expression();
    const branches: [Expression, Expression][] = [];
    while (this.take("when")) {
      const when = this.expression();
      this.expect("then");
      branches.push([when, this.expression()]);
    }
    const otherwise: Expression = this.take("else") ? this.expression() : () => null;
    this.expect("end");
    return (row) => {
      const value = subject(row);
      return (branches.find(([when]) => when(row) === value)?.[1] ?? otherwise)(row);
    };
  }

  #next(): string {
    const token = this.#tokens[this.#at++];
    if (token === undefined) throw new UnknownSql();
    return token;
  }
}

function unquoted(token: string): string {
  const [quote = ""] = token;
  return /['"`]/.test(quote) ? token.slice(1, -1).replaceAll(quote + quote, quote) : token;
}

function isLike(text: string, pattern: string): boolean {
  const parts = `^${pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("_", ".")}$`.split("%");
  // Each part takes its first match. In one expression, every wildcard would multiply the time that a failure takes.
  let at = 0;
  return parts.every((part) => {
    const search = new RegExp(part, "gis");
    search.lastIndex = at;
    const found = search.test(text);
    at = search.lastIndex;
    return found;
  });
}
