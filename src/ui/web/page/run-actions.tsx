// Stop, Merge and Send.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { runPagePath } from "../../../model/page-address.ts";
import type { PageRun } from "../run-protocol.ts";
import { useMaySteer } from "./connection.ts";
import { useDraft } from "./draft.ts";
import { useSteadiness, useSteering } from "./steering.ts";

const VERBS = {
  stop: { word: "Stop", doing: "Stopping…", tone: "err", question: "Stop this run, and everything it started?" },
  merge: { word: "Merge", doing: "Merging…", tone: "ok", question: "Merge this run's work into your branch?" },
};
type Verb = keyof typeof VERBS;

export function RunActions({ run: { row, actions } }: { run: PageRun }): VNode | null {
  const [busy, steer] = useSteering(row.run!);
  const [asked, setAsked] = useState<Verb | null>(null);
  const offered = (["stop", "merge"] as const).filter((verb) => actions[verb].ok);
  if (asked && busy) return <p role="status">{VERBS[asked].doing}</p>;
  if (asked && offered.includes(asked)) {
    return <Confirm verb={asked} onNo={() => setAsked(null)} onYes={() => steer(asked).then(() => setAsked(null))} />;
  }
  return offered.length === 0 ? null : (
    <div class="line verbs">
      {offered.map((verb) => (
        <button key={verb} type="button" onClick={() => setAsked(verb)}>{VERBS[verb].word}…</button>
      ))}
    </div>
  );
}

function Confirm({ verb, onYes, onNo }: { verb: Verb; onYes(): void; onNo(): void }): VNode {
  const { ref, steady, wasAimed } = useSteadiness();
  const [focus] = useState(() => (button: HTMLButtonElement | null): void => button?.focus());
  const { word, tone, question } = VERBS[verb];
  return (
    <div ref={ref} class="stack close" role="group" aria-label={question}>
      <b>{question}</b>
      <div class="buttons">
        <button type="button" ref={focus} onClick={onNo}>Cancel</button>
        <button type="button" class={`main ${tone}`} aria-disabled={!steady} onClick={() => wasAimed() && onYes()}>
          {word}
        </button>
      </div>
    </div>
  );
}

export function SendForm({ run }: { run: string }): VNode {
  const [busy, steer] = useSteering(run);
  const [text, setText] = useDraft(`prompt ${run}`);
  const maySteer = useMaySteer();
  const { route } = useLocation();
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    const result = await steer("send", { text });
    if (!result) return;
    setText("");
    if (result.run && result.run !== run) route(runPagePath(result.run));
  };
  return (
    <form class="answer" onSubmit={send}>
      <textarea
        rows={2}
        aria-label="Next prompt"
        placeholder="Next prompt"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="main accent" disabled={busy || !maySteer || !text.trim()}>
        {busy ? "Sending…" : "Send"}
      </button>
    </form>
  );
}
