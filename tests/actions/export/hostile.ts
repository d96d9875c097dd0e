/** Text that tries to become markup. Each piece that gets through would run, load or link something. */
export const HOSTILE = [
  "<script>window.ran = 1</script>",
  '<img src="x" onerror="window.ran = 1">',
  "</pre></code></details></title></style><svg onload=window.ran=1>",
  '"><iframe src="about:blank"></iframe><!--',
  '<meta http-equiv="refresh" content="0;url=about:blank"><base href="/x/">',
  "[click](javascript:window.ran=1) ![x](x.png) <https://a.invalid> www.a.invalid ada@a.invalid [ref]",
  "[ref]: /x",
  "```\n<b>out</b>\n````\n~~~\n<b>out</b>",
  "- ```\n<b>out</b>\n# Heading\nSetext\n===",
  "`` ` `<b>` \\`<b>` | <b> |\n|-|-|",
  "[redacted: x]<b> &lt;b&gt;\r# Heading\n::error::x ##[error]",
];

/** A Claude stream with `text` in every place that an agent can write. */
export function streamWith(text: string): string {
  const says = (...content) => ({ type: "assistant", message: { content } });
  const result = (id, is_error) => ({
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: id, content: text, is_error }] },
  });
  return [
    { type: "system", subtype: "init", session_id: "s", model: "m", tools: [] },
    says({ type: "thinking", thinking: text }, { type: "text", text }),
    says({
      type: "tool_use",
      id: "p",
      name: "TodoWrite",
      input: { todos: [{ content: text, status: "in_progress" }] },
    }),
    says({ type: "tool_use", id: "a", name: "Bash", input: { command: text } }),
    result("a", false),
    says({ type: "tool_use", id: "b", name: text, input: { content: text, more: [text] } }),
    result("b", true),
    { type: "result", subtype: "success", is_error: true, result: text },
  ].map((event) => `${JSON.stringify(event)}\n`).join("");
}
