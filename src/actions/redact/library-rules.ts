import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Finding } from "./finding.ts";

const ID_PREFIX = "@secretlint/secretlint-rule-";

/** The preset obeys `secretlint-disable` comments, with which an agent's output could switch it off. */
const RULES = rules.filter(({ meta }) => meta.id !== `${ID_PREFIX}filter-comments`).map((rule) => ({
  id: rule.meta.id,
  rule,
}));

/** What secretlint's recommended rules find. Each call keeps a few kilobytes of profile, so pass much text at once. */
export async function findByLibrary(text: string): Promise<Finding[]> {
  const { messages } = await lintSource({
    source: { content: text, filePath: "transcript.txt", ext: ".txt", contentType: "text" },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  return messages.map(({ range: [start, end], ruleId }) => ({ start, end, kind: ruleId.replace(ID_PREFIX, "") }));
}
