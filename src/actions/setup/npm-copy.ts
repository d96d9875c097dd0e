// The program as npm installs it from a packed file: a self-unpacking one that leaves its runtime to npm.

/** The header of a self-unpacking file is padded to this size, because it holds the offsets of what follows it. */
export const HEADER_SIZE = 8192;

const NO_RUNTIME = "\n_as_platform=npm\n";

/** The same program with the runtime that is running now at its end. A file that is whole is returned as it is. */
export async function withRuntime(file: Uint8Array<ArrayBuffer>, system: string): Promise<Uint8Array<ArrayBuffer>> {
  const header = new TextDecoder().decode(file.subarray(0, HEADER_SIZE));
  if (!header.startsWith("#!") || !header.includes(NO_RUNTIME)) return file;
  const named = new TextEncoder().encode(header.replace(NO_RUNTIME, `\n_as_platform=${system}\n`));
  // Compressed in one piece, so that the result, and with it the checksum, is the same every time.
  const runtime = ReadableStream.from([await Deno.readFile(Deno.execPath())]);
  const packed = await new Response(runtime.pipeThrough(new CompressionStream("gzip"))).bytes();
  return await new Blob([named.subarray(0, HEADER_SIZE), file.subarray(HEADER_SIZE), packed]).bytes();
}
