/** The path of a run's own page. `run` is its id, after `MACHINE:` on a board. */
export function runPagePath(run: string): string {
  return `/runs/${encodeURIComponent(run)}`;
}
