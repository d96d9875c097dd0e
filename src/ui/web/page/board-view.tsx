// The board: what needs you, then every run by machine, and the latest changes.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { runPagePath } from "../../../model/page-address.ts";
import type { PageBoard, PageRow } from "../protocol.ts";
import { outOfDate, useConnection } from "./connection.ts";
import { useDraft } from "./draft.ts";
import { age, HealthBadge, healthWord, needsPhrase } from "./health.tsx";
import { Machine, Needs } from "./rows.tsx";

const FEED_SHOWN = 14;

export function BoardView(): VNode {
  const { status, board } = useConnection();
  const [filter, setFilter] = useDraft("filter");
  const [chosen, choose] = useState("");
  const isLive = status === "live";
  const all = isLive ? board!.rows : board!.rows.map(outOfDate);
  const tally = Map.groupBy(all, healthWord);
  // A health that no run has any more has no button to let it go.
  const word = [...tally.keys()].find((each) => each === chosen);
  const rows = (word ? tally.get(word)! : all).filter((row) => matches(row, filter));
  const needy = rows.filter((row) => row.needsPerson);
  const machines = new Set([...board!.machines, ...all.map((row) => row.machine)]);
  return (
    <div class="stack">
      <div class="heading">
        <div class="titled">
          <h1>{isLive ? headline(all) : "Nothing is known"}</h1>
          <a class="pill" href="/report">Report</a>
        </div>
        <div class={all.some((row) => row.needsPerson) ? "tally short" : "tally"} role="group" aria-label="Show only">
          {[...tally].map(([each, same]) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === word}
              onClick={() => choose(each === word ? "" : each)}
            >
              <HealthBadge row={{ ...same[0]!, since: null }} count={same.length} />
            </button>
          ))}
        </div>
        {all.length > 0 && <Filter text={filter} onChange={setFilter} />}
      </div>
      <div class="columns">
        <div class="stack">
          {needy.length > 0 && <Needs rows={needy} />}
          {[...machines].map((name) => (
            <Machine
              key={name}
              name={name}
              rows={rows.filter((row) => row.machine === name)}
              isFiltered={filter !== "" || word !== undefined}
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

function Feed({ feed }: Pick<PageBoard, "feed">): VNode {
  const { now } = useConnection();
  return (
    <section class="card padded stack close">
      <h2>Latest changes</h2>
      {feed.length === 0 && <p class="dim small">None since the server started.</p>}
      <ol class="feed">
        {feed.toSorted((a, b) => b.at - a.at).slice(0, FEED_SHOWN).map((
          { at, key, run, machine, title, ...judged },
        ) => (
          <li key={`${at} ${key}`}>
            <a href={run === null ? undefined : runPagePath(run)}>
              {title} <span class="dim">{machine !== title && machine}</span>
            </a>
            <HealthBadge row={judged} />
            <time class="dim">{age(now - at)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}
