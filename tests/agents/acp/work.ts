import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { bytesOf } from "../../support/replay.ts";

/** For each event, whether the adapter vouched for it as real work. */
export function workIn(format: string, events: unknown[]) {
  const renderer = createRenderer(format);
  return events.map((event) => {
    renderer.push(bytesOf(`${JSON.stringify(event)}\n`));
    return renderer.takeProgress!();
  });
}
