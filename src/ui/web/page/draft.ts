// What has been typed outlives its box, which goes whenever the phone sleeps or another view opens.
import { useState } from "preact/hooks";

const drafts = new Map<string, string>();

/** Like `useState`, for a component that keeps one `key` all its life. */
export function useDraft(key: string): [string, (text: string) => void] {
  const [text, setText] = useState(drafts.get(key) ?? "");
  return [text, (typed) => {
    if (typed) drafts.set(key, typed);
    else drafts.delete(key);
    setText(typed);
  }];
}
