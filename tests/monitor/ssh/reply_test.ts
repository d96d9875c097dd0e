import assert from "node:assert/strict";
import fc from "fast-check";
import { Frame, GarbledReply } from "../../../src/monitor/ssh/frame.ts";
import { parseFetch, parseRead, parseScan } from "../../../src/monitor/ssh/reply.ts";

const SEEDED = { seed: 6, numRuns: 1000 };
const encode = (text: string) => new TextEncoder().encode(text);

const SCAN = `beat-stat -rw------- 1700000000 300 12.1700000000 ./a/heartbeat.json
beat 1 {}
beat 1
boot 1 b
ns pid:[1]
proc 1 7 (a b) S 1 7 7 0 -1 0 0 0 0 0 1 1 0 0 20 0 1 0 99 0
proc 1
ps 8 1 8 S 0:00.01 Mon Jan  1 00:00:00 2024
host h
now 1700000001 1700000000
root /runs
sum old 1 2
old -rw------- 1600000000 10 11.1700000000 ./a/state.json
sum new 3 4
new lrwxrwxrwx 1700000000 10 13.1700000000 ./b c/state.json
`;

Deno.test("a reply is found whole, whatever surrounds it and however it is split", () => {
  const pieces = fc.array(fc.constantFrom("\n", "<", ">", "mar", "\n>mar", "é", "\0")).map((each) => each.join(""));
  fc.assert(
    fc.property(pieces, pieces, pieces, fc.integer({ min: 1, max: 30 }), (before, reply, after, step) => {
      const bytes = encode(`${before}\n<mark\n${reply}\n>mark\n${after}`);
      const frame = new Frame(1000, "mark");
      for (let at = 0; at < bytes.length; at += step) frame.push(bytes.slice(at, at + step));
      assert.deepEqual(frame.reply, encode(reply));
    }),
    SEEDED,
  );
});

Deno.test("a damaged reply is called garbled, or gives real times and paths inside the root", () => {
  assert.deepEqual(parseScan(encode(SCAN), "~").processes.map(({ pid }) => pid), [7, 8]);
  const junk = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\n", " ", "../", "/", "-", "9".repeat(400), ""),
  );
  const edits = fc.array(fc.tuple(fc.nat(SCAN.length), fc.nat(8), junk), { maxLength: 4 });
  fc.assert(
    fc.property(edits, (changes) => {
      const text = changes.reduce((so, [at, cut, put]) => so.slice(0, at) + put + so.slice(at + cut), SCAN);
      try {
        const { now, root, halves, heartbeatStats } = parseScan(encode(text), "~");
        assert.ok(new Date(now).getTime() >= 0 && root.startsWith("/"));
        for (const file of [...halves.old?.files ?? [], ...halves.new?.files ?? [], ...heartbeatStats]) {
          assert.ok(file.size >= 0 && !Number.isNaN(new Date(file.modified).getTime()));
          assert.match(file.path, /^\.\/(?!\.\.\/)/);
        }
      } catch (error) {
        if (!(error instanceof GarbledReply)) throw error;
      }
    }),
    SEEDED,
  );
});

Deno.test("any bytes at all are garbled or harmless", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => {
      assert.throws(() => parseScan(bytes, "~"), GarbledReply);
      assert.equal(parseFetch(bytes, "~").size, 0);
      try {
        assert.ok((parseRead(bytes)?.size ?? 0) >= 0);
      } catch (error) {
        if (!(error instanceof GarbledReply)) throw error;
      }
    }),
    SEEDED,
  );
});

Deno.test("a file's lines cannot pass for the reply's own, and a file cut short is absent", () => {
  const files = parseFetch(encode("file 1 noroot\nfile 1 file 2\nfile 1\nfile 2 {"), "~");
  assert.deepEqual([...files], [[0, "noroot\nfile 2"]]);
});
