// Asking the server to change something, and not by accident.
import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { ask } from "./api.ts";
import { sentence } from "./text.tsx";

/** Longer than it takes to see that something has moved, and to hold a finger back. */
const STEADY_MS = 700;

export interface Notice {
  text: string;
  failed: boolean;
}

/** Shows what came of an action. It outlives the button, which is often gone by then. */
export const NoticeContext = createContext<(notice: Notice) => void>(() => {});

type Result = { message: string; run?: string };
type Verb = "answer" | "send" | "stop" | "merge";

/** Whether an action is under way, and how to start one. The result is null for a failure, which has been shown. */
export function useSteering(run: string): [boolean, (verb: Verb, body?: object) => Promise<Result | null>] {
  const [busy, setBusy] = useState(false);
  const tell = useContext(NoticeContext);
  return [busy, async (verb, body = {}) => {
    setBusy(true);
    try {
      const result = await ask<Result>(`/api/runs/${encodeURIComponent(run)}/${verb}`, body);
      tell({ text: sentence(result.message), failed: false });
      return result;
    } catch (error) {
      tell({ text: sentence((error as Error).message), failed: true });
      return null;
    } finally {
      setBusy(false);
    }
  }];
}

interface Steadiness {
  ref: RefObject<HTMLDivElement | null>;
  /** For drawing. */
  steady: boolean;
  /** Whether the press that is ending was aimed at what is there now. */
  wasAimed(): boolean;
}

/** Watches an element's place, so that a press meant for whatever was there a moment ago can be ignored. */
export function useSteadiness(): Steadiness {
  const ref = useRef<HTMLDivElement>(null);
  const seen = useRef({ top: NaN, since: Infinity, pressed: Infinity }).current;
  const [steady, setSteady] = useState(false);
  const wasSteadyAt = (time: number): boolean => {
    const top = (ref.current?.getBoundingClientRect().top ?? NaN) + scrollY;
    if (!(Math.abs(top - seen.top) < 4)) Object.assign(seen, { top, since: performance.now() });
    return time - seen.since >= STEADY_MS;
  };
  useEffect(() => {
    const timer = setInterval(() => setSteady(wasSteadyAt(performance.now())), 100);
    const listening = new AbortController();
    for (const name of ["pointerdown", "keydown"]) {
      addEventListener(name, () => seen.pressed = performance.now(), { signal: listening.signal });
    }
    return () => (clearInterval(timer), listening.abort());
  }, []);
  return { ref, steady, wasAimed: () => wasSteadyAt(Math.min(seen.pressed, performance.now())) };
}
