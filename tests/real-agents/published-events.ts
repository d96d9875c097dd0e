/** Reads the events that an agent's makers publish, to find those that its adapter has not classified. */
import assert from "node:assert/strict";
import { renderEvents } from "../support/replay.ts";

/** The right-hand side of `type NAME = …;` in a declaration file, in which only members are indented. */
export function declaration(source: string, name: string): string {
  const found = new RegExp(`^(?:export )?type ${name} = ([^]*?;)\\n(?![ }])`, "m").exec(source)?.[1];
  assert.ok(found, `the type ${name} is no longer published`);
  return found;
}

/** The first group of each match, once each and sorted. Finding none means that the list has moved. */
export function namesIn(text: string, pattern: RegExp = /"([^"]+)"/g): string[] {
  const names = new Set([...text.matchAll(pattern)].map((match) => match[1]!));
  assert.ok(names.size > 0, `nothing matches ${pattern}`);
  return [...names].sort();
}

/** The names whose events the adapter calls unhandled, or an ending that it does not know. */
export function unclassified(format: string, names: string[], events: (name: string) => unknown[]): string[] {
  const isUnknown = (name: string) =>
    /^\[note\] unhandled|does not know/m.test(renderEvents(format, events(name)).display);
  assert.ok(isUnknown("novel"), "these events would not show a new name");
  return names.filter(isUnknown);
}
