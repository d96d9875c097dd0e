import { ACP_OPTIONS, acpOptionsFrom } from "../launch-options.ts";
import { type Command, defineCommand } from "../command.ts";
import { TASK_OPTIONS, taskFrom } from "../task.ts";
import { choiceFlag } from "../values.ts";
import { defaultAcpPermission } from "../../../agents/acp/options.ts";
import { runAcpBridge } from "../../../recorder/headless/acp-bridge.ts";
import { workingFolder } from "../../../recorder/headless/plan-run.ts";
import { UserError } from "../../../base/os/errors.ts";

const POLICIES = ["allow", "deny"] as const;

export const command: Command = defineCommand({
  usage: "[TASK] -- AGENT...",
  operands: [0, Infinity],
  takesWorker: true,
  options: {
    ...TASK_OPTIONS,
    cwd: { value: "DIR", help: "Where the agent runs" },
    model: { value: "NAME", help: "The model to choose, where the agent offers a choice" },
    permission: { value: "POLICY", help: "The answer to every request: allow (default) or deny", choices: POLICIES },
    ...ACP_OPTIONS,
  },
  details: "Exits with the agent's status, which for most ACP agents is 0 whatever happened. " +
    "`run --agent acp --check` tells the truth and keeps a record.",
  examples: ['agent-stream acp-bridge "fix the tests" -- gemini --acp | agent-stream render | agent-stream present'],
  async run({ flags, operands, worker }) {
    const task = await taskFrom(flags, operands);
    if (!task?.trim()) throw new UserError("acp-bridge needs a task: give --task TEXT or --task-file FILE.");
    if (worker.length === 0) {
      throw new UserError("acp-bridge needs the agent's command after --, as in: -- gemini --acp");
    }
    return await runAcpBridge(worker, {
      task,
      cwd: workingFolder(flags.cwd),
      model: flags.model || null,
      resume: null,
      permission: choiceFlag("permission", flags.permission, POLICIES) ?? defaultAcpPermission(POLICIES),
      ...acpOptionsFrom(flags),
    });
  },
});
