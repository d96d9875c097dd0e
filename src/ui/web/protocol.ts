// What the server tells its page. Unlike the documented routes, this may change with any release.
import type { Health } from "../../model/health/health.ts";
import type { Assurance } from "../../model/state/assurance.ts";

/** The page takes a longer silence than a few of these for a lost server. */
export const BEAT_MS = 1000;

export interface PageRequest {
  id: string;
  kind: "permission" | "input";
  /** All of it. */
  detail: string;
  answerable: boolean;
}

/** Times are milliseconds on the server's clock. */
export interface PageRow {
  key: string;
  /** What the routes know it by; null for a row that has no record. */
  run: string | null;
  machine: string | null;
  title: string;
  project: string | null;
  agent: string | null;
  health: Health;
  assurance: Assurance | null;
  reason: string;
  /** What it is doing, or how it ended. */
  now: string;
  since: number | null;
  changed: number | null;
  open: boolean;
  needsPerson: boolean;
  /** A machine's own row, while it has not answered. */
  isMachine: boolean;
  /** In the queue, whatever its health. */
  isWaitingTask: boolean;
  progress: { done: number; total: number } | null;
  cost: number | null;
  requests: PageRequest[];
}

/** The `board` event of `/api/events`. Between two, `beat` events carry the server's clock. */
export interface PageBoard {
  machines: string[];
  readOnly: boolean;
  /** The most urgent first. */
  rows: PageRow[];
  /** How many older rows are left out. */
  more: number;
  /** Runs as they were when their health changed. */
  feed: (Pick<PageRow, "key" | "run" | "machine" | "title" | "health" | "assurance"> & { at: number })[];
}

/** The query with which a browser is sent back to the page when its login link is no good. */
export const REFUSED_LOGIN = "?login=refused";
