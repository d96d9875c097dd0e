// The board: what needs you, then every run by machine, and the latest changes.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCost } from "../../../base/text/units.ts";
import { runPagePath } from "../../../model/page-address.ts";
import type { PageBoard, PageRow } from "../protocol.ts";
import { outOfDate, useConnection } from "./connection.ts";
import { age, HealthBadge, healthWord, needsPhrase, toneOf } from "./health.tsx";
import { Requests } from "./requests.tsx";
import { placePhrase } from "./text.tsx";

const ENDED_SHOWN = 5;
const FEED_SHOWN = 14;

export function BoardView(): VNode {
  const { status, board } = useConnection();
  const [filter, setFilter] = useState("");
  const isLive = status === "live";
  const all = isLive ? board!.rows : board!.rows.map(outOfDate);
  const rows = all.filter((row) => matches(row, filter));
  const needy = rows.filter((row) => row.needsPerson);
  const machines = new Set([...board!.machines, ...all.map((row) => row.machine)]);
  return (
    <div class="stack">
      <div class="heading">
        <div>
          <h1>{isLive ? headline(all) : "Nothing is known"}</h1>
          <p class="line tally">
            {[...Map.groupBy(all, healthWord)].map(([word, same]) => (
              <HealthBadge key={word} row={{ ...same[0]!, since: null }} count={same.length} />
            ))}
          </p>
        </div>
        <Filter text={filter} onChange={setFilter} />
      </div>
      <div class="columns">
        <div class="stack">
          {needy.length > 0 && (
            <section class="stack close" aria-label="Needs you">
              {needy.map((row) => (
                <article key={row.key} class={`card need ${toneOf(row)}`}>
                  <Row row={row} withMachine />
                  {row.requests.length > 0 && (
                    <div class="requests stack">
                      <Requests row={row} />
                    </div>
                  )}
                </article>
              ))}
            </section>
          )}
          {[...machines].map((name) => (
            <Machine
              key={name}
              name={name}
              rows={rows.filter((row) => row.machine === name)}
              isFiltered={filter !== ""}
            />
          ))}
          {all.length === 0 && (
            <p class="card padded dim">
              Start one with <code>agent-stream run</code>, and it appears here.
            </p>
          )}
          {all.length > 0 && rows.length === 0 && <p class="card padded dim">No run matches “{filter}”.</p>}
          {board!.more > 0 && (
            <p class="dim small">
              {board!.more} more are left out. <code>agent-stream list</code> has them.
            </p>
          )}
        </div>
        {isLive && <Feed feed={board!.feed} />}
      </div>
    </div>
  );
}

function headline(rows: PageRow[]): string {
  const needs = rows.filter((row) => row.needsPerson).length;
  const unknown = rows.filter((row) => row.health === "unknown").length;
  if (needs > 0) return needsPhrase(needs);
  if (unknown > 0) return `${unknown} unknown`;
  return rows.length > 0 ? "Nothing needs you" : "No runs yet";
}

function matches({ title, machine, project, agent, health, assurance, now }: PageRow, filter: string): boolean {
  const text = [title, machine, project, agent, health, assurance, now].join(" ").toLowerCase();
  return filter.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

/** `/` goes to it, as in the watcher. */
function Filter({ text, onChange }: { text: string; onChange(text: string): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).matches("input, textarea")) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label="Filter"
      placeholder="Filter by name, machine or health"
      value={text}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

function Machine(
  { name, rows, isFiltered }: { name: string | null; rows: PageRow[]; isFiltered: boolean },
): VNode | null {
  const [isWhole, setWhole] = useState(false);
  if (isFiltered && rows.length === 0) return null;
  const rest = rows.filter((row) => !row.needsPerson);
  const ended = rest.filter((row) => !row.open);
  const shown = [...rest.filter((row) => row.open), ...isWhole || isFiltered ? ended : ended.slice(0, ENDED_SHOWN)];
  const above = rows.length - rest.length;
  const isOffline = rows.length > 0 && rows.some((row) => row.health === "offline" && row.run === null);
  return (
    <section class="stack close">
      <div class="line">
        <h2>{name ?? "This machine"}</h2>
        {isOffline && <HealthBadge row={{ health: "offline" }} />}
        <span class="dim small">{rows.length === 0 ? "no runs" : above > 0 && `${needsPhrase(above)}, above`}</span>
      </div>
      {shown.length > 0 && (
        <ul class="card rows">
          {shown.map((row) => (
            <li key={row.key}>
              <Row row={row} />
            </li>
          ))}
        </ul>
      )}
      {shown.length < rest.length && (
        <button type="button" onClick={() => setWhole(true)}>Show {rest.length - shown.length} older</button>
      )}
    </section>
  );
}

function Row({ row, withMachine }: { row: PageRow; withMachine?: boolean }): VNode {
  const { run, title, progress, cost } = row;
  return (
    <a class={`row ${toneOf(row)}`} href={run === null ? undefined : runPagePath(run)}>
      <b class="name">{title}</b>
      <span class="place dim small">{placePhrase(withMachine ? row : { ...row, machine: null })}</span>
      <HealthBadge row={row} />
      {row.requests.length === 0 && <span class="now">{row.now}</span>}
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

function Feed({ feed }: Pick<PageBoard, "feed">): VNode {
  const { now } = useConnection();
  return (
    <section class="card padded stack close">
      <h2>Latest changes</h2>
      {feed.length === 0 && <p class="dim small">None since the server started.</p>}
      <ol class="feed">
        {feed.toSorted((a, b) => b.at - a.at).slice(0, FEED_SHOWN).map(({ at, run, machine, title, to }) => (
          <li key={`${at} ${run} ${title}`}>
            <a href={run === null ? undefined : runPagePath(run)}>
              {title} <span class="dim">{machine !== title && machine}</span>
            </a>
            <HealthBadge row={{ health: to }} />
            <time class="dim">{age(now - at)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}
