// What a run has said and done, from the end of its display, kept up to date.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Activity } from "../../../model/activity/activity.ts";
import type { PageNarration } from "../run-protocol.ts";
import { ask, readPath, repeat } from "./api.ts";
import type { Tone } from "./health.tsx";
import { Markdown, sentence } from "./text.tsx";

/** While the reader is at the end, older pieces are let go beyond this. */
const KEPT_BYTES = 128 * 1024;

export function Narration({ run, health, isOpen }: { run: string; health: string; isOpen: boolean }): VNode {
  const [pieces, setPieces] = useState<PageNarration[] | null>(null);
  const [problem, setProblem] = useState("");
  const box = useRef<HTMLDivElement>(null);
  const place = useRef({ end: null as number | null, follows: true, fromBottom: null as number | null }).current;
  const read = (query: string, take: (piece: PageNarration) => void): Promise<void> =>
    ask<PageNarration | null>(readPath(run, `/narration${query}`)).then((piece) => {
      setProblem(piece ? "" : "its record has no narration.");
      if (piece) take(piece);
    }, (error: Error) => setProblem(error.message));
  useEffect(() => {
    let wanted = true;
    const stop = repeat(() =>
      read(place.end === null ? "" : `?after=${place.end}`, (piece) => {
        if (!wanted) return;
        place.end = piece.end;
        setPieces((old) => withPiece(old ?? [], piece, place.follows));
      }), isOpen ? 700 : 10_000);
    return () => (wanted = false, stop());
  }, [health, isOpen]);
  useLayoutEffect(() => {
    const element = box.current!;
    if (place.fromBottom !== null) element.scrollTop = element.scrollHeight - place.fromBottom;
    else if (place.follows) element.scrollTop = element.scrollHeight;
    place.fromBottom = null;
  }, [pieces]);
  const start = pieces?.[0]?.start ?? 0;
  const showEarlier = (): Promise<void> =>
    read(`?before=${start}`, (piece) => {
      place.fromBottom = box.current && box.current.scrollHeight - box.current.scrollTop;
      setPieces((old) => old![0]!.start === start ? [piece, ...old!] : old);
    });
  const drawn = useMemo(
    () => pieces && draw([...pieces.flatMap((piece) => piece.activities), ...pieces.at(-1)!.unfinished]),
    [pieces],
  );
  return (
    <div
      ref={box}
      class="narration padded"
      role="group"
      aria-label="Narration"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
        place.follows = scrollHeight - scrollTop - clientHeight < 40}
    >
      {start > 0 && <button type="button" onClick={showEarlier}>Show earlier</button>}
      {drawn}
      {problem
        ? <p class="warn toned">{sentence(problem)}</p>
        : !drawn?.length && <p class="dim">{drawn ? "Nothing yet." : "Loading…"}</p>}
    </div>
  );
}

/** A piece that does not follow on replaces the rest, so that a gap is never hidden. */
function withPiece(old: PageNarration[], piece: PageNarration, follows: boolean): PageNarration[] {
  const last = old.at(-1);
  if (last?.end !== piece.start) return [piece];
  if (piece.end === piece.start && JSON.stringify(piece.unfinished) === JSON.stringify(last.unfinished)) return old;
  return [...old.filter(({ start, end }) => end > start && (!follows || piece.end - end < KEPT_BYTES)), piece];
}

function draw(activities: Activity[]): VNode[] {
  const drawn: VNode[] = [];
  let prose = "";
  let isThought = false;
  const endProse = (): void => {
    if (prose.trim()) drawn.push(<Markdown text={prose} kind={isThought ? "thought" : ""} />);
    prose = "";
  };
  for (const activity of activities) {
    if (activity.kind === "text") {
      prose += activity.endsLine ? `${activity.text}\n` : activity.text;
      continue;
    }
    endProse();
    isThought = activity.kind === "think";
    const [tone, label, text] = describe(activity) ?? [];
    if (tone) {
      drawn.push(
        <p class={`event ${tone}`}>
          <b>{label}</b>
          <span>{text}</span>
        </p>,
      );
    }
  }
  endProse();
  return drawn;
}

/** Null for what the panels show better. */
function describe(activity: Activity): [Tone, label: string, text: string] | null {
  switch (activity.kind) {
    case "start":
      return ["calm", "start", [activity.agent, activity.model].filter((part) => part && part !== "?").join(" · ")];
    case "tool":
      return ["accent", activity.name, activity.arg];
    case "error":
      return ["err", "error", activity.text];
    case "warn":
      return ["warn", "warning", activity.text];
    case "note":
    case "step":
      return ["calm", activity.kind, activity.text];
    case "wait":
      return ["warn", "wait", `${activity.reason}: ${activity.text}`];
    case "answered":
      return ["plain", "answer", `${activity.id}: ${activity.how}`];
    case "stage":
      return ["plain", "stage", `${activity.index}/${activity.total} ${activity.name}`];
    case "result":
      return ["calm", "result", `${activity.subtype} ${activity.tail}`];
    case "end":
      return ["plain", "end", `${activity.outcome}, exit ${activity.exit}`];
    case "malformed":
      return ["calm", activity.tag, activity.body];
    default:
      return null;
  }
}
