import { setUpHooks, setUpTimer } from "../../../actions/setup/hooks-and-timer.ts";
import { notOneOf } from "../../../base/os/errors.ts";
import { buildName } from "../../../base/os/self.ts";
import { print } from "../../../base/os/stdio.ts";
import { inertJson } from "../../../base/text/sanitise.ts";
import { type Command, defineCommand } from "../command.ts";

export const command: Command = defineCommand({
  usage: "hooks|timer|build",
  operands: [1, 1],
  options: { "dry-run": { help: "Only say what would change" } },
  examples: [],
  async run({ flags: { "dry-run": dryRun = false }, operands: [part = ""] }) {
    if (part === "build") await print(`${buildName()}\n`);
    else if (part === "hooks" || part === "timer") {
      await print(`${inertJson(await (part === "hooks" ? setUpHooks : setUpTimer)(dryRun))}\n`);
    } else throw notOneOf("part", part, ["hooks", "timer", "build"]);
    return 0;
  },
});
