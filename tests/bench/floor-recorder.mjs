// The least that any recorder must do: start a worker, save its output, and parse each line. FILE COMMAND...
const [path, program, ...args] = Deno.args;
const saved = Deno.openSync(path, { write: true, createNew: true });
const reader = new Deno.Command(program, { args, stdout: "piped" }).spawn().stdout.getReader({ mode: "byob" });
const decoder = new TextDecoder();
const unparsed = new Uint8Array(1024 * 1024);
let filled = 0, events = 0;
for (let read = new Uint8Array(64 * 1024); (read = (await reader.read(new Uint8Array(read.buffer))).value)?.length;) {
  saved.writeSync(read);
  unparsed.set(read, filled);
  const bytes = unparsed.subarray(0, filled + read.length);
  let from = 0;
  for (let at; (at = bytes.indexOf(10, Math.max(from, filled))) >= 0; from = at + 1) {
    if (JSON.parse(decoder.decode(bytes.subarray(from, at))).type) events++;
  }
  unparsed.copyWithin(0, from, bytes.length);
  filled = bytes.length - from;
}
console.log(events);
