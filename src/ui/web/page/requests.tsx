// What a run asks, in full, with the means to answer it.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../../base/text/units.ts";
import type { PageRequest, PageRow } from "../protocol.ts";
import { useConnection, useMaySteer } from "./connection.ts";
import { useDraft } from "./draft.ts";
import { useSteadiness, useSteering } from "./steering.ts";
import { spelt } from "./text.tsx";

/** On the board, a longer request starts folded, or it would bury the others. */
const LONG = { lines: 30, characters: 1500 };
const CHOICE = "\n  - ";

/** Each is keyed by its run and id, so that a new request never inherits a ready button or half a reply. */
export function Requests({ row: { run, requests }, mayFold = false }: { row: PageRow; mayFold?: boolean }): VNode {
  return (
    <>{requests.map((each) => <Request key={`${run} ${each.id}`} run={run!} request={each} mayFold={mayFold} />)}</>
  );
}

function Request({ run, request, mayFold }: { run: string; request: PageRequest; mayFold: boolean }): VNode {
  const { id, kind, detail, answerable } = request;
  const maySteer = useMaySteer();
  const { board } = useConnection();
  const [text, setText] = useDraft(`answer ${run} ${id}`);
  const lines = useMemo(() => detail.split("\n").length, [detail]);
  const [isFolded, setFolded] = useState(mayFold && (lines > LONG.lines || detail.length > LONG.characters));
  const fields = useMemo(() => kind === "permission" && drawFields(detail), [kind, detail]);
  const mayAnswer = answerable && maySteer && !isFolded;
  return (
    <div class="request stack close" role="group" aria-label={`Request ${id} of ${run}`}>
      <div class={isFolded ? "folded" : ""}>
        {fields
          ? <pre class="well">{fields}</pre>
          : <Question detail={detail} reply={text} onChoose={mayAnswer ? setText : null} />}
      </div>
      {isFolded && <button type="button" onClick={() => setFolded(false)}>Show all {plural(lines, "line")}</button>}
      {!answerable && <p class="dim small">This can be answered only in the agent's own terminal.</p>}
      {answerable && board?.readOnly && <p class="dim small">This page is read-only, so it cannot answer.</p>}
      {mayAnswer && <AnswerForm run={run} request={request} text={text} setText={setText} />}
    </div>
  );
}

/** Every character as it is. Only the names of the fields are paler, so that their values stand out. */
function drawFields(detail: string): ComponentChildren {
  return detail.split(/(?<=\n)([a-z][a-z_ ]{0,23}:)(?= )/).map((part, at) =>
    at % 2 ? <span key={at} class="dim">{part}</span> : spelt(part)
  );
}

/** A choice only fills the reply in. Several questions take one reply between them, so theirs are just shown. */
function Question(
  { detail, reply, onChoose }: { detail: string; reply: string; onChoose: ((label: string) => void) | null },
): VNode {
  const [question, ...choices] = detail.split(CHOICE);
  if (!onChoose || choices.length === 0 || choices.some((choice) => choice.includes("\n"))) {
    return <p class="question">{spelt(detail)}</p>;
  }
  return (
    <div class="stack close">
      <p class="question">{spelt(question!)}</p>
      <div class="choices">
        {choices.map((choice, at) => {
          const [label] = choice.split(": ", 1) as [string];
          return (
            <button key={at} type="button" aria-pressed={reply === label} onClick={() => onChoose(label)}>
              {spelt(label)}
              <span class="dim">{spelt(choice.slice(label.length))}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}

function AnswerForm(
  { run, request, text, setText }: { run: string; request: PageRequest; text: string; setText(text: string): void },
): VNode {
  const [busy, steer] = useSteering(run);
  const { ref, steady, wasAimed } = useSteadiness();
  const [answered, setAnswered] = useState(false);
  const isQuestion = request.kind === "input";
  const answer = (how: string) => async (): Promise<void> => {
    if (!wasAimed()) return;
    const words = how === "reply" ? { text } : how === "deny" ? { message: text } : {};
    setAnswered(await steer("answer", { request: request.id, how, ...words }) !== null);
  };
  const label = isQuestion ? "Your reply" : "If you deny, say why (optional)";
  const state = { disabled: busy || answered, "aria-disabled": !steady };
  return (
    <div ref={ref} class="answer">
      <textarea
        rows={1}
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="buttons">
        <button type="button" {...state} onClick={answer("deny")}>Deny</button>
        {isQuestion
          ? (
            <button
              type="button"
              class="main accent"
              {...state}
              disabled={state.disabled || !text.trim()}
              onClick={answer("reply")}
            >
              Reply
            </button>
          )
          : <button type="button" class="main ok" {...state} onClick={answer("allow")}>Allow</button>}
      </div>
    </div>
  );
}
