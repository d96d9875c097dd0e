// A run's own page.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { wasNeverStarted } from "../../../model/queue.ts";
import { describeDisposition } from "../../../model/state/disposition.ts";
import type { PageRow } from "../protocol.ts";
import type { PageRun } from "../run-protocol.ts";
import { readPath, useReading } from "./api.ts";
import { outOfDate, useConnection, useMaySteer } from "./connection.ts";
import { Diff } from "./diff.tsx";
import { HealthBadge, healthWord, toneOf } from "./health.tsx";
import { Narration } from "./narration.tsx";
import { Requests } from "./requests.tsx";
import { RunActions, SendForm } from "./run-actions.tsx";
import { Facts, Metrics, Plan, Why } from "./run-panels.tsx";
import { Markdown, placePhrase, sentence, withCode } from "./text.tsx";

export function RunView({ run }: { run: string }): VNode {
  return <Run key={run} name={run} />;
}

function Run({ name }: { name: string }): VNode {
  const { status, board } = useConnection();
  const maySteer = useMaySteer();
  const listed = board!.rows.find((row) => row.run === name);
  const version = `${status} ${listed?.health} ${listed?.assurance} ${listed?.open || listed?.changed}`;
  const { value: run, problem } = useReading<PageRun>(readPath(name), version, listed?.open === false ? 10_000 : 1500);
  if (!run) {
    return (
      <div class="stack alone">
        <h1>{problem ? "This run cannot be shown" : "Loading…"}</h1>
        {problem && (
          <p>
            {sentence(problem)} <a href="/">Back to the board</a>
          </p>
        )}
      </div>
    );
  }
  const isKnown = status === "live" && (listed !== undefined || !problem);
  const row = isKnown ? listed ?? run.row : outOfDate(listed ?? run.row);
  const { state } = run;
  return (
    <div class="stack">
      <div class="stack close">
        <a class="dim small back" href="/">‹ All runs</a>
        <div class="line">
          <h1>{row.title}</h1>
          <span class="dim">{placePhrase(row)}</span>
        </div>
        {state?.task && !row.title.endsWith(state.task) && <p class="task" tabIndex={0}>{state.task}</p>}
      </div>
      <div class="columns">
        <div class="stack">
          <section class={`card padded need status stack close ${toneOf(row)}`} aria-label="Health">
            <HealthBadge row={row} />
            {row.requests.length === 0 && <p>{row.open ? row.reason : withCode(row.reason)}</p>}
            {row.assurance === "claimed" && <p class="dim small">Only the agent says so. No check was run.</p>}
            {state?.disposition && !row.reason.includes(describeDisposition(state.disposition)) && (
              <p>{sentence(describeDisposition(state.disposition))}</p>
            )}
            {problem && status === "live" && <p class="err toned">{sentence(problem)}</p>}
            {maySteer && isKnown && <RunActions run={run} />}
            <Requests row={row} />
          </section>
          <Work run={run} row={row} />
          {run.actions.send.ok && !board!.readOnly && <SendForm run={run.row.run!} />}
        </div>
        <div class="stack">
          {state && (
            <>
              <Plan state={state} isWorking={row.health === "working"} />
              <Metrics state={state} />
              <Facts state={state} />
            </>
          )}
          {isKnown && <Why explanation={run.explanation} word={healthWord(row)} />}
        </div>
      </div>
    </div>
  );
}

function Work({ run: { actions, state, row: { run } }, row }: { run: PageRun; row: PageRow }): VNode {
  const [chosen, choose] = useState("Narration");
  const tabs = ["Narration", ...actions.read.ok ? ["Answer"] : [], ...state?.worktree ? ["Diff"] : []];
  const tab = tabs.includes(chosen) ? chosen : "Narration";
  return (
    <section class="card" aria-label="Work">
      <div class="tabs">
        {tabs.map((name) => (
          <button key={name} type="button" aria-pressed={name === tab} onClick={() => choose(name)}>{name}</button>
        ))}
      </div>
      {tab === "Narration" && (wasNeverStarted(state)
        ? <p class="padded dim">{row.open ? "It has not started yet." : "It never started."}</p>
        : <Narration run={run!} health={row.health} isOpen={row.open} />)}
      {tab === "Answer" && <Answer run={run!} version={row.changed} />}
      {tab === "Diff" && <Diff run={run!} version={row.health} />}
    </section>
  );
}

function Answer({ run, version }: { run: string; version: unknown }): VNode {
  const { value, problem } = useReading<string>(readPath(run, "/answer"), version);
  return (
    <div class="padded">
      {problem || value === undefined
        ? <p class="dim">{sentence(problem ?? "Loading…")}</p>
        : <Markdown text={value} />}
    </div>
  );
}
