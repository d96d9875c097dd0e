import type { Command, Listing } from "./command.ts";
import { wrap } from "../../base/text/width.ts";

const WIDTH = 100;

/** `groups` holds the commands by heading, then by name. */
export function overview(groups: Record<string, Record<string, Listing>>): string {
  const labelWidth = Math.max(...Object.values(groups).flatMap(Object.keys).map((name) => name.length));
  const sections = Object.entries(groups).map(([title, commands]) =>
    `${title}\n${Object.entries(commands).map(([name, { summary }]) => row(name, labelWidth, summary)).join("")}`
  );
  return [
    "agent-stream runs coding agents, narrates them, records them and tells you how they are doing.\n",
    "Usage: agent-stream COMMAND [options]\n",
    ...sections,
    "RUN is a run id, a unique prefix of one, a run's name, a record's folder, or \"last\".\n" +
    "MACHINE:RUN is a run on a machine of the board.\n" +
    "`agent-stream help COMMAND` shows a command's options and examples; --version shows the version.\n",
    "Try it now, with no agent installed: agent-stream run --agent demo\n",
  ].join("\n");
}

export function commandHelp(name: string, summary: string, command: Command): string {
  const options = Object.entries(command.options)
    .map(([key, { value, short, help }]) => ({
      label: `${short ? `-${short}, ` : ""}--${key}${value ? ` ${value}` : ""}`,
      help,
    }));
  const labelWidth = Math.max(0, ...options.map(({ label }) => label.length));
  const usage = ["Usage: agent-stream", name, options.length > 0 && "[options]", command.usage].filter(Boolean).join(
    " ",
  );
  return [
    `${usage}\n`,
    `${summary}.\n`,
    options.length > 0 && `Options\n${options.map(({ label, help }) => row(label, labelWidth, help)).join("")}`,
    command.details && `${command.details.split("\n").flatMap((line) => wrap(line, WIDTH)).join("\n")}\n`,
    command.examples.length > 0 && `Examples\n${command.examples.map((example) => `  ${example}\n`).join("")}`,
  ].filter(Boolean).join("\n");
}

function row(label: string, labelWidth: number, text: string): string {
  const indent = " ".repeat(labelWidth + 4);
  return `  ${label.padEnd(labelWidth)}  ${wrap(text, WIDTH - indent.length).join(`\n${indent}`)}\n`;
}
