/** Retries `check` until it neither throws nor returns `false`, and gives back its value. Fails at the deadline. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 25 } = {},
): Promise<Exclude<T, false>> {
  const deadline = performance.now() + timeoutMs;
  while (true) {
    try {
      const value = await check();
      if (value === false) throw new Error(`still false after ${timeoutMs} ms: ${check}`);
      return value as Exclude<T, false>;
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
  }
}
