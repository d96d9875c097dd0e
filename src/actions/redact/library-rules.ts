import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Finding } from "./finding.ts";

const ID_PREFIX = "@secretlint/secretlint-rule-";

/** The library takes time by the square of its findings, so it is given a little at once. */
const CHUNK = 32 * 1024;
/** Longer than any one-line secret that it knows. */
const OVERLAP = 2048;

const RULES = rules
  // The preset obeys `secretlint-disable` comments, with which an agent's output could switch it off.
  .filter(({ meta }) => meta.id !== `${ID_PREFIX}filter-comments`)
  // This one reports the place of the key's name and not of its value. Our own rules find the value.
  .map((rule) => ({ id: rule.meta.id, rule, allowMessageIds: ["AWSSecretAccessKey"] }));

// The profiler has no switch. It keeps every mark for ever, and searches them all at each new one.
secretLintProfiler.mark = (): void => {};

/** What secretlint's recommended rules find. */
export async function findByLibrary(text: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (let from = 0; from < text.length; from += CHUNK) {
    const { messages } = await lintSource({
      source: {
        content: text.slice(from, from + CHUNK + OVERLAP),
        filePath: "run.txt",
        ext: ".txt",
        contentType: "text",
      },
      options: { config: { rules: RULES }, noPhysicFilePath: true },
    });
    for (const { range: [start, end], ruleId } of messages) {
      findings.push({ start: from + start, end: from + end, kind: ruleId.replace(ID_PREFIX, "") });
    }
  }
  return findings;
}
