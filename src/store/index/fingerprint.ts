// 53-bit hashes, which tell versions of a file apart. They guard against accidents, not against their owner.

/** The stamp of a row that says nothing of its record, which must be read each time. */
export const NO_STAMP = 0;

/** Deno gives a change time in whole seconds, and some file systems keep only even ones. */
const TOO_RECENT_MS = 2100;

const SEED = 0x9e3779b9 | 0;

/** Never `NO_STAMP`. Written out because `node:zlib` is slow to load, and Web Crypto is asynchronous. */
export function hashWords(words: Int32Array): number {
  let [high, low] = [SEED, words.length];
  for (let at = 0; at < words.length; at++) {
    high = mixHigh(high, words[at]!);
    low = mixLow(low, words[at]!);
  }
  return join(high, low);
}

export function hashText(text: string): number {
  return hashWords(Int32Array.from(new TextEncoder().encode(text)));
}

/** No program can set a file's change time, so a copy that keeps its other times still gets a new stamp. */
export function stampOf(changedMs: number, inode: number, size: number): number {
  // Not by `hashWords`: once V8 has compiled that for one long input, it is very slow for many short ones.
  const upper = changedMs / 2 ** 32 + inode / 2 ** 22;
  return join(
    mixHigh(mixHigh(mixHigh(mixHigh(SEED, changedMs), inode), size), upper),
    mixLow(mixLow(mixLow(mixLow(SEED, changedMs), inode), size), upper),
  );
}

/** `NO_STAMP` for a file that is missing, or that changed so lately that it could change again at the same time. */
export function fileStamp(info: Deno.FileInfo | null, now: number): number {
  const changed = info?.ctime?.getTime();
  if (!changed) return NO_STAMP;
  return now - changed < TOO_RECENT_MS ? NO_STAMP : stampOf(changed, info!.ino ?? 0, info!.size);
}

function mixHigh(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x85ebca6b);
  return mixed ^ mixed >>> 15;
}

function mixLow(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0xc2b2ae35);
  return mixed ^ mixed >>> 13;
}

function join(high: number, low: number): number {
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}
