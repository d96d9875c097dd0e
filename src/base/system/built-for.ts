/** The system and CPU that this executable runs on, in the words of `uname` but in lower case. */
export const BUILT_FOR: { os: string; cpu: string } = { os: Deno.build.os, cpu: Deno.build.arch };
