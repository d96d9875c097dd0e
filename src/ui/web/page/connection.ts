// The page's line to its server, and what it may claim without one.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { BEAT_MS, type PageBoard, type PageRow } from "../protocol.ts";
import { ask, type ServerError } from "./api.ts";

const SILENCE_MS = 3.5 * BEAT_MS;
const RETRY_MS = 1500;
/** A slow network gets this long to bring its first beat. */
const DIAL_MS = 10_000;

export interface Connection {
  status: "connecting" | "live" | "lost" | "logged-out";
  board: PageBoard | null;
  /** The server's clock at its last beat. */
  now: number;
}

const START: Connection = { status: "connecting", board: null, now: 0 };
export const ConnectionContext = createContext(START);

export function useConnection(): Connection {
  return useContext(ConnectionContext);
}

/** Whether buttons that change something are offered. */
export function useMaySteer(): boolean {
  const { status, board } = useConnection();
  return status === "live" && board?.readOnly === false;
}

/** A row of which nothing is known any more. */
export function outOfDate(row: PageRow): PageRow {
  const now = `${row.health} when last heard of`;
  return { ...row, health: "unknown", assurance: null, since: null, requests: [], now, reason: `It was ${now}.` };
}

/** Keeps a stream of events open. Only a recent beat makes it `live`. */
export function useServer(): Connection {
  const [connection, setConnection] = useState(START);
  useEffect(() => {
    let source: EventSource | null = null;
    let board: PageBoard | null = null;
    // By the wall clock, which goes on while a phone sleeps, as timers do not.
    let heard = Date.now();
    let patience = DIAL_MS;
    let retry: number | undefined;
    const lose = (): void => {
      source?.close();
      source = null;
      setConnection((old) => old.status === "logged-out" ? old : { ...old, status: "lost" });
      clearTimeout(retry);
      retry = setTimeout(dial, RETRY_MS);
    };
    const dial = (): void => {
      clearTimeout(retry);
      [heard, patience] = [Date.now(), DIAL_MS];
      source = new EventSource("/api/events");
      source.addEventListener("board", ({ data }) => {
        board = JSON.parse(data);
        setConnection((old) => old.status === "live" ? { ...old, board } : old);
      });
      source.addEventListener("beat", ({ data }) => {
        if (isSilent()) return check();
        [heard, patience] = [Date.now(), SILENCE_MS];
        setConnection({ status: "live", board, now: Number(data) });
      });
      source.onerror = () => {
        lose();
        // A stream does not tell why it was refused.
        ask("/api/page/login").catch(({ status }: ServerError) => {
          if (status === 401) setConnection({ ...START, status: "logged-out" });
        });
      };
    };
    const isSilent = (): boolean => Math.abs(Date.now() - heard) > patience;
    const check = (): void => void (source && isSilent() && (lose(), dial()));
    dial();
    setInterval(check, BEAT_MS / 4);
    document.addEventListener("visibilitychange", check);
    addEventListener("pageshow", check);
  }, []);
  return connection;
}
