// What a run asks, in full, with the means to answer it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { PageRequest, PageRow } from "../protocol.ts";
import { useMaySteer } from "./connection.ts";
import { useSteadiness, useSteering } from "./steering.ts";
import { spelt } from "./text.tsx";

/** Each is keyed by its run and id, so that a new request never inherits a ready button or half a reply. */
export function Requests({ row: { run, requests } }: { row: PageRow }): VNode {
  const maySteer = useMaySteer();
  return (
    <>
      {requests.map((request) => (
        <div
          key={`${run} ${request.id}`}
          class="request stack close"
          role="group"
          aria-label={`Request ${request.id} of ${run}`}
        >
          <pre class="well">{spelt(request.detail)}</pre>
          {!request.answerable && <p class="dim small">This can be answered only in the agent's own terminal.</p>}
          {request.answerable && maySteer && <AnswerForm run={run!} request={request} />}
        </div>
      ))}
    </>
  );
}

function AnswerForm({ run, request }: { run: string; request: PageRequest }): VNode {
  const [busy, steer] = useSteering(run);
  const { ref, steady, wasAimed } = useSteadiness();
  const [text, setText] = useState("");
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
        rows={isQuestion ? 2 : 1}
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
