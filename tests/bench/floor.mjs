// The least that any narrator must do: split stdin into lines and parse each one. Prints how many there were.
const decoder = new TextDecoder();
let buffer = new Uint8Array(256 * 1024), filled = 0, events = 0;
for (let count; (count = Deno.stdin.readSync(buffer.subarray(filled))) !== null;) {
  const bytes = buffer.subarray(0, filled + count);
  let from = 0;
  for (let at; (at = bytes.indexOf(10, from)) >= 0; from = at + 1) {
    if (JSON.parse(decoder.decode(bytes.subarray(from, at))).type) events++;
  }
  filled = bytes.length - from;
  if (filled === buffer.length) buffer = new Uint8Array(2 * filled);
  buffer.set(bytes.subarray(from));
}
console.log(events);
