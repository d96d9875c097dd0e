/** The most that macOS is sure to grant. */
const WANTED = 10_240n;

/** Raises this process's limit on open files. `deno run` does so by itself; a compiled program on macOS gets 256. */
export function raiseOpenFileLimit(): void {
  const [path, resource] = Deno.build.os === "linux" ? ["libc.so.6", 7] : ["/usr/lib/libSystem.B.dylib", 8];
  const call = { parameters: ["i32", "buffer"], result: "i32" } as const;
  try {
    const library = Deno.dlopen(path, { getrlimit: call, setrlimit: call });
    const limits = new BigUint64Array(2);
    if (library.symbols.getrlimit(resource, limits) === 0 && limits[0]! < WANTED) {
      limits[0] = limits[1]! < WANTED ? limits[1]! : WANTED;
      library.symbols.setrlimit(resource, limits);
    }
    library.close();
  } catch {
    // A board that is too large then says "too many open files".
  }
}
