// The report: what `agent-stream report` says, with a link to every run.
import type { VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { useEffect, useState } from "preact/hooks";
import type { Report, ReportRun } from "../../../model/report.ts";
import * as words from "../../cards/report-outline.ts";
import { useReading } from "./api.ts";
import { useConnection } from "./connection.ts";
import { age, Badge, healthStyle, type Icon, type Tone } from "./health.tsx";
import { sentence, spelt } from "./text.tsx";

const PERIODS = ["12h", "24h", "7d"];
/** Each report is a fresh look at every machine. */
const REFRESH_MS = 60_000;
const SETTLE_MS = 1500;
const NAMES_SHOWN = 8;
const GROUPS_SHOWN = 12;

export function ReportView(): VNode {
  const since = useLocation().query.since ?? PERIODS[0]!;
  return (
    <div class="stack report">
      <nav class="line" aria-label="Report">
        <a class="dim small back" href="/">‹ All runs</a>
        {PERIODS.map((each) => (
          <a key={each} class="pill" href={`/report?since=${each}`} aria-current={each === since ? "page" : undefined}>
            {each}
          </a>
        ))}
      </nav>
      <Period key={since} since={since} />
    </div>
  );
}

function Period({ since }: { since: string }): VNode {
  const { status, board } = useConnection();
  const news = board!.rows.map(({ key, health, assurance, open, now, requests }) =>
    `${key} ${health} ${assurance} ${open ? requests.map(({ id }) => id) : now}`
  );
  const version = useSettled(`${status} ${news.sort()}`);
  const { value: report, problem } = useReading<Report>(
    `/api/report?since=${encodeURIComponent(since)}`,
    version,
    REFRESH_MS,
  );
  if (!report) {
    return (
      <div class="stack close">
        <h1>{problem ? "The report cannot be shown" : "Loading…"}</h1>
        {problem && <p role="alert">{sentence(problem)}</p>}
      </div>
    );
  }
  const isCurrent = status === "live" && !problem;
  const calm = isCurrent && words.calmPhrase(report);
  const { cost, waited, older_unmerged: older } = report;
  const made = new Date(report.generated_at).toLocaleTimeString([], { timeStyle: "short" });
  return (
    <>
      <div>
        <h1>{words.headline(report)}</h1>
        <p class="dim">{[words.restPhrase(report), `as of ${made}`].filter(Boolean).join(" · ")}</p>
        {report.runs.length > 0 && <p class="dim narrow">Cost: {words.costPhrase(report)}</p>}
      </div>
      {!isCurrent && (
        <p class="card padded need err" role="alert">This report may be out of date. {sentence(problem ?? "")}</p>
      )}
      <div class="columns">
        <div class="stack">
          {calm && <p class="card padded">{calm}</p>}
          {words.outline(report, true).map((section) => (
            <Section
              key={section.key}
              section={section}
              report={report}
            />
          ))}
        </div>
        {(report.runs.length > 0 || older) && (
          <section class="card padded stack" aria-label="Totals">
            <Total label="Cost" text={words.costPhrase(report)} command={cost.next} />
            <Total label="Waited for a person" text={words.waitedPhrase(report)} command={waited.next} />
            {report.edits_unknown > 0 && <Total label="Unread" text={words.unreadPhrase(report)} command={null} />}
            {older && <Total label="Earlier" text={words.olderPhrase(older.runs)} command={older.next} />}
          </section>
        )}
      </div>
    </>
  );
}

/** Follows a value, at most once in a while, so that a busy board does not make a report for each change. */
function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    if (value === settled) return;
    const timer = setTimeout(setDue, SETTLE_MS, true);
    return () => clearTimeout(timer);
  }, [value === settled]);
  useEffect(() => void (isDue && (setSettled(value), setDue(false))), [isDue]);
  return settled;
}

function Section(
  { section: { key, title, runs, groups }, report }: { section: words.OutlineSection; report: Report },
): VNode {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? groups : groups.slice(0, GROUPS_SHOWN);
  return (
    <section class="stack close" aria-label={title}>
      <div class="line machine">
        <h2>{title}</h2>
        <span class="dim small">{runs.length}</span>
      </div>
      <div class="card list">
        <ul class="rows">
          {shown.map((group) => (
            <Group
              key={`${group.runs[0]!.run} ${group.runs[0]!.title}`}
              group={group}
              isChange={key === "changed"}
              report={report}
            />
          ))}
        </ul>
        {shown.length < groups.length && (
          <button type="button" onClick={() => setWhole(true)}>Show {groups.length - shown.length} more</button>
        )}
      </div>
    </section>
  );
}

function Group({ group, isChange, report }: { group: words.ReportGroup; isChange: boolean; report: Report }): VNode {
  const [isWhole, setWhole] = useState(false);
  const { runs, status, cause } = group;
  const first = runs[0]!;
  const [tone, icon] = isChange ? ["calm", "dot"] as const : styleOf(first);
  const isTimed = !isChange && runs.length === 1 && first.open && first.run !== null && first.since !== null;
  const note = isTimed ? age(Date.parse(report.generated_at) - Date.parse(first.since!)) : "";
  const named = isWhole ? runs : runs.slice(0, NAMES_SHOWN);
  return (
    <li class="item">
      <Badge tone={tone} icon={icon} word={runs.length > 1 ? `${runs.length} ${status}` : status} note={note} />
      <div class="names">
        {named.map((run) => <a key={run.run} href={run.page ?? undefined}>{words.fullName(run)}</a>)}
        {named.length < runs.length && (
          <button type="button" onClick={() => setWhole(true)}>and {runs.length - named.length} more</button>
        )}
      </div>
      <p>{spelt(cause)}</p>
      {words.firstCommands(group).map((command) => <code key={command} class="well">{command}</code>)}
    </li>
  );
}

function styleOf(run: ReportRun): [Tone, Icon] {
  if (run.disposition === "not-merged") return ["warn", "alert"];
  return run.assurance === "claimed"
    ? ["plain", "ring"]
    : healthStyle({ health: run.health, assurance: run.assurance });
}

function Total({ label, text, command }: { label: string; text: string; command: string | null }): VNode {
  const [, figure, aside] = /^(.*?)(?: \((.*)\))?$/.exec(text)!;
  return (
    <div class="total">
      <h2>{label}</h2>
      <p>
        <b>{sentence(figure!)}</b> {aside && <span class="dim small">{aside}</span>}
      </p>
      {command && <code class="well">{command}</code>}
    </div>
  );
}
