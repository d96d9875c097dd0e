/** A stretch of text to remove, and a word for what it is: a rule's name or a variable's. */
export interface Finding {
  start: number;
  end: number;
  kind: string;
}

/** In order, with those that overlap joined under the kind of the one listed first. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const merged: (Finding & { rank: number })[] = [];
  for (const next of findings.map((each, rank) => ({ ...each, rank })).sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || next.start >= last.end) merged.push(next);
    else {Object.assign(last, next.rank < last.rank ? next : {}, {
        start: last.start,
        end: Math.max(last.end, next.end),
      });}
  }
  return merged;
}
