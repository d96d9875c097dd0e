import { encode } from "../../../model/activity/encode.ts";
import { FORMATS } from "../../../agents/registry.ts";
import { type Command, defineCommand } from "../command.ts";
import { AUTO_FORMAT, createRenderer } from "../../../agents/decode/create-renderer.ts";
import { EXIT_SKIPPED_LINES } from "../../../agents/decode/renderer.ts";
import { printExact, printProblem, readStdin } from "../../../base/os/stdio.ts";
import { collectGarbageIfDue } from "../../../base/system/collect-garbage.ts";
import { plural } from "../../../base/text/units.ts";

export const command: Command = defineCommand({
  usage: "[FORMAT]",
  operands: [0, 1],
  options: {},
  suggest: (operands) => operands.length === 0 ? [AUTO_FORMAT, ...FORMATS] : [],
  details: `FORMAT is one of ${
    FORMATS.join(", ")
  }, or auto (the default), which detects it.\nExits with 5 when it had to skip a line.`,
  examples: [
    'claude -p "fix the tests" --output-format stream-json --verbose | agent-stream render | agent-stream present',
  ],
  async run({ operands: [format] }) {
    const renderer = createRenderer(format ?? AUTO_FORMAT);
    for await (const bytes of readStdin()) {
      await printExact(encode(renderer.push(bytes)));
      collectGarbageIfDue();
    }
    await printExact(encode(renderer.end()));
    if (renderer.skipped === 0) return 0;
    await printProblem(`skipped ${plural(renderer.skipped, "input line")}; the [warn] lines say why.`);
    return EXIT_SKIPPED_LINES;
  },
});
