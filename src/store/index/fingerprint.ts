// 53-bit hashes, which tell versions of a file apart. They guard against accidents, not against their owner.

/** The stamp of a row that says nothing of its record, which must be read each time. */
export const NO_STAMP = 0;

const SCRATCH = new Float64Array(3);
const SCRATCH_WORDS = new Uint32Array(SCRATCH.buffer);

/** Never `NO_STAMP`. Written out because `node:zlib` is slow to load, and Web Crypto is asynchronous. */
export function hashWords(words: Uint32Array): number {
  let [high, low] = [0x9e3779b9 | 0, words.length];
  for (let at = 0; at < words.length; at++) {
    high = Math.imul(high ^ words[at]!, 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low ^ words[at]!, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

export function hashText(text: string): number {
  return hashWords(Uint32Array.from(new TextEncoder().encode(text)));
}

/** No program can set a file's change time, so a copy that keeps its other times still gets a new stamp. */
export function stampOf(changedMs: number, inode: number, size: number): number {
  SCRATCH[0] = changedMs;
  SCRATCH[1] = inode;
  SCRATCH[2] = size;
  return hashWords(SCRATCH_WORDS);
}

/** `NO_STAMP` for a file that is missing, or that changed so lately that it could change again at the same time. */
export function fileStamp(info: Deno.FileInfo | null, now: number): number {
  const changed = info?.ctime?.getTime();
  if (!changed) return NO_STAMP;
  // Some file systems keep only whole seconds, or even ones.
  return now - changed < (changed % 1000 === 0 ? 2500 : 50) ? NO_STAMP : stampOf(changed, info!.ino ?? 0, info!.size);
}
