const MOST_GARBAGE_BYTES = 2 * 1024 * 1024;

/** Only the executable has it, from `--expose-gc`. */
const { gc } = globalThis as { gc?: () => void };
let liveBytes = 0;

/**
 * Collects once the heap has grown by 2 MiB, or by a quarter if that is more. V8 would wait for 8 to 15 MiB, which no
 * flag lowers, and a process keeps the most memory that it has ever needed.
 */
export function collectGarbageIfDue(): void {
  if (!gc) return;
  const { heapUsed } = Deno.memoryUsage();
  if (liveBytes === 0 || heapUsed < liveBytes) liveBytes = heapUsed;
  if (heapUsed - liveBytes < Math.max(MOST_GARBAGE_BYTES, liveBytes / 4)) return;
  gc();
  liveBytes = Deno.memoryUsage().heapUsed;
}
