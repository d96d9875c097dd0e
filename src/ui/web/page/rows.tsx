// Runs as rows: the cards of what needs you, and each machine's list.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCost, plural } from "../../../base/text/units.ts";
import { runPagePath } from "../../../model/page-address.ts";
import type { PageRow } from "../protocol.ts";
import { HealthBadge, needsPhrase, toneOf } from "./health.tsx";
import { Requests } from "./requests.tsx";
import { placePhrase, withCode } from "./text.tsx";

/** Of a machine's queued runs, and of those that are over. */
const FEW = 5;

/** One card to a cause, so that a silent machine or a paused queue does not bury the requests. */
export function Needs({ rows }: { rows: PageRow[] }): VNode {
  const silent = new Set(rows.filter((row) => row.isMachine).map((row) => row.machine));
  const cause = ({ key, machine, health, reason, isWaitingTask }: PageRow): string =>
    health === "offline" && silent.has(machine) ? `machine ${machine}` : isWaitingTask ? `${machine} ${reason}` : key;
  return (
    <section class="stack close" aria-label="Needs you">
      {[...Map.groupBy(rows, cause)].map(([key, same]) => {
        const first = same.find((row) => row.isMachine) ?? same[0]!;
        const rest = same.filter((row) => row !== first);
        return (
          <article key={key} class={`card need ${toneOf(first)}`}>
            <Row row={first} withMachine />
            {first.requests.length > 0 && (
              <div class="requests stack">
                <Requests row={first} mayFold />
              </div>
            )}
            {rest.length > 0 && (
              <details>
                <summary class="small">
                  {first.isMachine ? `${plural(rest.length, "run")} on it` : `${rest.length} more for the same reason`}
                </summary>
                <Rows rows={rest} />
              </details>
            )}
          </article>
        );
      })}
    </section>
  );
}

export function Machine(
  { name, rows, isFiltered }: { name: string | null; rows: PageRow[]; isFiltered: boolean },
): VNode | null {
  const [isWhole, setWhole] = useState(false);
  if (isFiltered && rows.length === 0) return null;
  const rest = rows.filter((row) => !row.needsPerson);
  const most = isWhole || isFiltered ? Infinity : FEW;
  const shown = [
    ...rest.filter((row) => row.open && !row.isWaitingTask),
    ...rest.filter((row) => row.open && row.isWaitingTask).slice(0, most),
    ...rest.filter((row) => !row.open).slice(0, most),
  ];
  const above = rows.length - rest.length;
  const isOffline = rows.some((row) => row.isMachine && row.health === "offline");
  return (
    <section class="stack close">
      <div class="line machine">
        <h2>{name ?? "This machine"}</h2>
        {isOffline && <HealthBadge row={{ health: "offline" }} />}
        <span class="dim small">{rows.length === 0 ? "no runs" : above > 0 && `${needsPhrase(above)}, above`}</span>
      </div>
      {shown.length > 0 && (
        <div class="card list">
          <Rows rows={shown} />
          {shown.length < rest.length && (
            <button type="button" onClick={() => setWhole(true)}>Show {rest.length - shown.length} more</button>
          )}
        </div>
      )}
    </section>
  );
}

function Rows({ rows }: { rows: PageRow[] }): VNode {
  return (
    <ul class="rows">
      {rows.map((row) => (
        <li key={row.key}>
          <Row row={row} />
        </li>
      ))}
    </ul>
  );
}

function Row({ row, withMachine }: { row: PageRow; withMachine?: boolean }): VNode {
  const { run, title, progress, cost } = row;
  return (
    <a class={`row ${toneOf(row)}`} href={run === null ? undefined : runPagePath(run)}>
      <b class="name">{title}</b>
      <span class="place dim small">{placePhrase(withMachine ? row : { ...row, machine: null })}</span>
      <HealthBadge row={row} />
      {row.requests.length === 0 && <span class="now">{row.open ? row.now : withCode(row.now)}</span>}
      <span class="facts">
        {progress && (
          <>
            <progress aria-hidden="true" value={progress.done} max={progress.total} />
            <span>{progress.done}/{progress.total}</span>
          </>
        )}
        {cost !== null && <span>{formatCost(cost)}</span>}
      </span>
    </a>
  );
}
