import { didYouMean, quoted, UserError } from "../../base/os/errors.ts";
import { shortId } from "./run-id.ts";

export interface Candidate {
  id: string;
  name: string | null;
  started: number;
}

/** Nothing matches, as opposed to too much. */
export class NoSuchRun extends UserError {}

/** The run meant by an id, a name (its newest run), `last`, a short id, or a unique prefix of an id, in that order. */
export function chooseRun<Run extends Candidate>(
  wanted: string,
  runs: readonly Run[],
  { place, lister }: { place: string; lister: string },
): Run {
  const found = runs.find(({ id }) => id === wanted) ?? newestNamed(wanted, runs);
  if (found) return found;

  const short = runs.filter(({ id }) => shortId(id) === wanted);
  const prefixed = short.length > 0 || wanted === "" ? short : runs.filter(({ id }) => id.startsWith(wanted));
  if (prefixed.length === 1) return prefixed[0]!;
  if (prefixed.length > 1) {
    const examples = prefixed.map(({ id }) => id).sort().slice(-3).map(quoted).join(", ");
    throw new UserError(`${quoted(wanted)} matches ${prefixed.length} runs, such as ${examples}. Type more of the id.`);
  }
  if (runs.length === 0) {
    throw new NoSuchRun(
      `no run matches ${quoted(wanted)}: there are none in ${place}. \`agent-stream run\` starts one.`,
    );
  }
  const hint = didYouMean(wanted, [...runs.flatMap(({ name }) => name ?? []), ...runs.map(({ id }) => id), "last"]);
  throw new NoSuchRun(`no run matches ${quoted(wanted)}.${hint} \`${lister}\` shows them all.`);
}

/** The newest run with a name, or the newest of all for `last`. */
export function newestNamed<Run extends Candidate>(wanted: string, runs: readonly Run[]): Run | undefined {
  const named = wanted === "last" ? runs : runs.filter(({ name }) => name === wanted);
  return named.length === 0
    ? undefined
    : named.reduce((a, b) => (b.started - a.started || Number(b.id > a.id)) > 0 ? b : a);
}
