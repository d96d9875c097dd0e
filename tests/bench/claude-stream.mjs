// Writes a deterministic, synthetic `claude -p --output-format stream-json --verbose` run to stdout.
// Usage: deno run claude-stream.mjs [bytes=50000000] [--partial]
// --partial adds the stream_event deltas of --include-partial-messages (many small lines).
import { Buffer } from "node:buffer";
import { writeSync } from "node:fs";

const target = Number(Deno.args[0] ?? 50e6);
const partial = Deno.args.includes("--partial");
let seed = 42, bytes = 0, turns = 0;
const rand = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const int = (lo, hi) => lo + Math.floor(rand() * (hi - lo + 1));
const pick = (items) => items[int(0, items.length - 1)];
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
const chars = (alphabet, n) => times(n, () => pick(alphabet)).join("");
const hex = (n) => chars("0123456789abcdef", n);
const b62 = (n) => chars("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", n);
const uuid = () => [8, 4, 4, 4, 12].map(hex).join("-");
// Output sizes are heavy-tailed: mostly short, now and then very long.
const skewed = (lo, hi) => Math.round(lo * (hi / lo) ** (rand() ** 1.6));

const WORDS =
  "the parser record state run test plan fails because retry buffer line stream config handler now update check value error timeout session"
    .split(" ");
const prose = (n) => times(n, () => rand() < 0.01 ? pick(["→", "naïve", "設定", "✅"]) : pick(WORDS)).join(" ") + ".";
const name = () => pick(WORDS) + "_" + pick(WORDS);
const code = (n) =>
  times(n, () =>
    pick([
      () => `  const ${name()} = await ${name()}("${pick(WORDS)}", ${int(0, 999)});`,
      () => `  if (!${name()}) throw new Error("${prose(4)}");`,
      () => `  // ${prose(8)}`,
      () => "}",
      () => "",
      () => `export function ${name()}(${name()}: string): void {`,
    ])()).join("\n");
const path = () => `/home/dev/project/src/${pick(WORDS)}/${name()}.ts`;

const session_id = uuid(), model = "claude-sonnet-4-6";
function emit(event) {
  const line = Buffer.from(JSON.stringify({ ...event, session_id, uuid: uuid() }) + "\n");
  for (let at = 0; at < line.length;) at += writeSync(1, line, at);
  bytes += line.length;
}
const usage = () => ({
  input_tokens: int(1, 9),
  cache_creation_input_tokens: int(100, 4000),
  cache_read_input_tokens: int(9e3, 15e4),
  cache_creation: { ephemeral_5m_input_tokens: int(100, 4000), ephemeral_1h_input_tokens: 0 },
  output_tokens: int(1, 900),
  service_tier: "standard",
});
const delta = (event) => emit({ type: "stream_event", event, parent_tool_use_id: null });

function assistant(id, block) {
  if (partial) {
    const [type, key, body] = block.type === "text"
      ? ["text_delta", "text", block.text]
      : block.type === "thinking"
      ? ["thinking_delta", "thinking", block.thinking]
      : ["input_json_delta", "partial_json", JSON.stringify(block.input)];
    delta({
      type: "content_block_start",
      index: 0,
      content_block: block.input ? { ...block, input: {} } : { type: block.type, [key]: "" },
    });
    for (const piece of body.match(/.{1,16}/gsu)) {
      delta({ type: "content_block_delta", index: 0, delta: { type, [key]: piece } });
    }
    delta({ type: "content_block_stop", index: 0 });
  }
  emit({
    type: "assistant",
    message: {
      model,
      id,
      type: "message",
      role: "assistant",
      content: [block],
      stop_reason: null,
      stop_sequence: null,
      usage: usage(),
    },
    parent_tool_use_id: null,
  });
}

function toolCall() {
  const r = rand(), file_path = path();
  if (r < 0.32) {
    const n = skewed(15, 900), content = code(n);
    return ["Read", { file_path }, content.split("\n").map((l, i) => `${String(i + 1).padStart(6)}→${l}`).join("\n"), {
      type: "text",
      file: { filePath: file_path, content, numLines: n, startLine: 1, totalLines: n },
    }];
  }
  if (r < 0.66) {
    const stdout = times(skewed(1, 400), () => `\x1b[32m✓\x1b[0m ${prose(6)} (${int(1, 90)}ms)`).join("\n");
    const input = { command: `npm test -- ${name()}`, description: prose(4) };
    if (rand() < 0.12) return ["Bash", input, `Exit code 1\n${stdout}`, `Error: Exit code 1\n${stdout}`, true];
    return ["Bash", input, stdout, { stdout, stderr: "", interrupted: false, isImage: false }];
  }
  if (r < 0.82) {
    const oldString = code(int(2, 12)) + ";", newString = code(int(2, 20)) + ";";
    return [
      "Edit",
      { file_path, old_string: oldString, new_string: newString },
      `The file ${file_path} has been updated successfully.`,
      {
        filePath: file_path,
        oldString,
        newString,
        originalFile: code(skewed(40, 900)),
        userModified: false,
        replaceAll: false,
      },
    ];
  }
  if (r < 0.91) {
    const filenames = times(int(1, 30), path);
    return ["Grep", { pattern: name(), path: "src" }, filenames.join("\n"), {
      mode: "files_with_matches",
      filenames,
      numFiles: filenames.length,
    }];
  }
  if (r < 0.95) {
    const content = code(skewed(20, 300));
    return ["Write", { file_path, content }, `File created successfully at: ${file_path}`, {
      type: "create",
      filePath: file_path,
      content,
    }];
  }
  const active = int(0, 5);
  const todos = times(
    6,
    (i) => ({
      content: `Step ${i + 1}: ${WORDS[i + 1]}`,
      activeForm: `Working on ${WORDS[i + 1]}`,
      status: i < active ? "completed" : i === active ? "in_progress" : "pending",
    }),
  );
  return ["TodoWrite", { todos }, "Todos have been modified successfully.", { oldTodos: [], newTodos: todos }];
}

emit({
  type: "system",
  subtype: "init",
  cwd: "/home/dev/project",
  tools: ["Bash", "Read", "Edit", "Write", "Grep", "TodoWrite"],
  mcp_servers: [],
  model,
  permissionMode: "default",
});
while (bytes < target) {
  turns++;
  const message = "msg_" + b62(24), id = "toolu_" + b62(24);
  if (rand() < 0.3) assistant(message, { type: "thinking", thinking: prose(skewed(15, 400)), signature: b62(400) });
  if (rand() < 0.5) assistant(message, { type: "text", text: prose(skewed(8, 150)) });
  const [tool, input, content, tool_use_result, is_error = false] = toolCall();
  assistant(message, { type: "tool_use", id, name: tool, input });
  emit({
    type: "user",
    message: { role: "user", content: [{ tool_use_id: id, type: "tool_result", content, is_error }] },
    parent_tool_use_id: null,
    tool_use_result,
  });
}
assistant("msg_" + b62(24), { type: "text", text: "FINAL-ANSWER: all tests pass." });
emit({
  type: "result",
  subtype: "success",
  is_error: false,
  duration_ms: turns * 4000,
  duration_api_ms: turns * 3000,
  num_turns: turns,
  result: "FINAL-ANSWER: all tests pass.",
  total_cost_usd: 41.5,
  usage: usage(),
  permission_denials: [],
});
