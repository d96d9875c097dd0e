/** The entries that `export` makes of a display and the events behind it, with no files. */
import { EntryBuilder } from "../../src/actions/export/entries.ts";
import { FullTextFinder } from "../../src/actions/export/find-in-full.ts";
import { EventReader } from "../../src/agents/decode/event-reader.ts";
import { FullText } from "../../src/agents/full-text/full-text.ts";
import { readFullText } from "../../src/agents/full-text/read-full-text.ts";
import { DisplayReader } from "../../src/model/activity/line-reader.ts";
import { bytesOf } from "./replay.ts";

/** `unmatched` are the tool lines for which no call was found. */
export function entriesOf(display: string, events: Uint8Array | unknown[]) {
  const full = new FullText();
  const reader = new EventReader({ event: (event) => (readFullText(event, full), true), skipped() {} });
  reader.push(Array.isArray(events) ? bytesOf(events.map((event) => JSON.stringify(event)).join("\n")) : events);
  reader.end();
  const unmatched = [];
  const finder = new class extends FullTextFinder {
    override takeCall(name: string, summary: string) {
      return super.takeCall(name, summary) ?? (unmatched.push(`${name} ${summary}`), null);
    }
  }(full);
  const builder = new EntryBuilder(finder, "message");
  for (const activity of new DisplayReader().push(bytesOf(display))) builder.add(activity);
  const { entries } = builder;
  return { entries, unmatched, calls: entries.filter(({ kind }) => kind === "tool") };
}

/** Each call of an interactive recording, as its name, its status and the first line of its output. */
export function callsInFull(display: string, events: unknown[]): string[] {
  const { calls, unmatched } = entriesOf(display, events);
  return [
    ...unmatched,
    ...calls.map(({ name, status, output }) => `${name} ${status}: ${output?.trim().split("\n")[0].slice(0, 24)}`),
  ];
}
