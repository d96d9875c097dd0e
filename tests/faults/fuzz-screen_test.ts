import assert from "node:assert/strict";
import { TAGS } from "../../src/model/activity/activity.ts";
import { sanitise } from "../../src/base/text/sanitise.ts";
import { DisplayReader } from "../../src/model/activity/line-reader.ts";
import { endingCard } from "../../src/ui/cards/ending-card.ts";
import { Presenter } from "../../src/ui/cards/presenter.ts";
import { statusCard } from "../../src/ui/cards/status-card.ts";
import { parseState } from "../../src/model/state/parse-state.ts";
import { UNKNOWN_IDENTITY } from "../../src/model/state/run-state.ts";
import { Tracker } from "../../src/model/state/tracker.ts";
import { displayWidth } from "../../src/base/text/width.ts";
import { isTyped, KeyDecoder } from "../../src/ui/watch/keys.ts";
import { markdownProse } from "../../src/ui/watch/run/markdown.ts";
import { wrapLines } from "../../src/ui/watch/run/wrap-lines.ts";
import { bytesOf, cutUp } from "../support/replay.ts";
import { anyContext } from "./fuzz-looks.ts";
import { assertNoControls, assertOnlyColours, type Dice, fuzz, hostileText } from "./fuzz-mutate.ts";

function anyLine(dice: Dice): string {
  const text = hostileText(dice);
  const number = () => dice.pick(["0", "1", "2", "3", "200", "501", "-1", "1e308", "-1e308", "1e-320", "9".repeat(25)]);
  return dice.pick([
    text,
    `[${dice.pick(TAGS)}] ${text}`,
    `[${dice.pick(["tool", "done", "error"])}] Bash${dice.pick(["", " ", ": "])}${text}`,
    `[todo] ${number()}/${number()} ${dice.pick(["done", "active", "dropped"])} ${text}`,
    `[stage] ${number()}/${number()} ${text}`,
    `[metric] ${dice.pick(["loss", "__proto__", "constructor"])}=${number()}`,
    `[usage] input=${number()} output=${number()} cost_usd=${number()} context_used=1 context_size=${number()}`,
    `[wait] ${dice.pick(["permission:", "retry", "constructor"])} ${text}`,
    `[run] ${dice.pick(["result", `a ${text} session`])} ${text}`,
  ]);
}

fuzz("any activity lines give a valid state and a pane of text and colours, in every theme", 300, (dice) => {
  const end = `[end] ${dice.pick(["success", "failed", "constructor", hostileText(dice)])} exit ${dice.below(300)}`;
  const bytes = bytesOf(`${[...dice.several(50, () => anyLine(dice)), end].join("\n")}\n`);
  const context = anyContext(dice, "pane");
  const [whole, split] = [[bytes], cutUp(bytes, [1 + dice.below(40)])].map((chunks) => {
    const [reader, tracker] = [new DisplayReader(), new Tracker(UNKNOWN_IDENTITY, 0)];
    const presenter = new Presenter(context, { status: () => tracker.snapshot(), now: () => 0 });
    for (const activities of [...chunks.map((chunk) => reader.push(chunk)), reader.end()]) {
      tracker.push(activities, 0);
      assertOnlyColours(presenter.push(activities));
    }
    return tracker.snapshot();
  });
  assert.deepEqual(split, whole);
  assert.equal(parseState(JSON.stringify(whole)).problem, undefined);
  assertOnlyColours(endingCard(whole!, context) + statusCard(whole!, 0, context).join("\n"));
});

const MARKDOWN = [
  ...[
    "# ",
    "\n> ",
    "\n- ",
    "\n1. ",
    "\n- [x] ",
    "\n```",
    "`",
    "**",
    "_",
    "~~",
    "[a](",
    ")",
    "![",
    "<a href='",
    ">",
    "\\",
  ],
  ...[
    "&#27;[2J",
    "&#x9b;",
    "&#x202e;",
    "&#xd800;",
    "\n|a|b|\n|-|-:|\n|",
    "|",
    "\n---\n",
    "\n[a]: ",
    "\n    ",
    "http://a.b",
  ],
];

fuzz("markdown gives rows of text and colours that fit", 600, (dice) => {
  const source = sanitise(dice.several(12, () => hostileText(dice, MARKDOWN) + dice.pick(MARKDOWN)).join(""));
  const context = anyContext(dice, "watcher");
  const blocks = markdownProse(source.split("\n").map((text, offset) => ({ text, offset })), false, context);
  for (const { text } of blocks.flatMap((block) => wrapLines(block.lines(), context.width))) {
    assertOnlyColours(text);
    assert.ok(displayWidth(text) <= context.width, JSON.stringify(text));
  }
});

const KEYS = ["\x1b[A", "\x1bO", "\x1b[M", "\x1b[<64;1;1M", "\x1b[200~", "\x1b[5", "~", ";", "\x7f"];

fuzz("any input gives named keys or harmless characters", 2000, (dice) => {
  const bytes = dice.below(2) === 0
    ? bytesOf(dice.several(5, () => hostileText(dice, KEYS)).join(""))
    : Uint8Array.from(dice.several(40, () => dice.below(256)));
  const decoder = new KeyDecoder();
  for (const key of [...cutUp(bytes, [1 + dice.below(9)]).flatMap((part) => decoder.push(part)), ...decoder.flush()]) {
    if (isTyped(key)) assertNoControls(key);
    else assert.match(key, /^(ctrl\+)?[a-z]+$/);
  }
});
