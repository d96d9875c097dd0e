/** A `note` is something missing that not everyone needs. Only a `failure` changes the exit status. */
export type Level = "ok" | "note" | "failure";

export interface Finding {
  level: Level;
  subject: string;
  text: string;
  fix?: string;
}

export function ok(subject: string, text: string): Finding {
  return { level: "ok", subject, text };
}

export function note(subject: string, text: string, fix?: string): Finding {
  return { level: "note", subject, text, fix };
}

export function failure(subject: string, text: string, fix: string): Finding {
  return { level: "failure", subject, text, fix };
}
