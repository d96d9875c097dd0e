// Quantities and paths, written the way a person reads them.

/** `42s`, `3m12s`, `1h02m`. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m${twoDigits(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h${twoDigits(Math.floor(whole / 60) % 60)}m`;
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}

/** `1 tool`, `2 tools`. */
export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `950`, `12.4k`, `1.2M`. */
export function formatTokens(tokens: number): string {
  if (Math.round(tokens) < 1000) return String(Math.round(tokens));
  const inUnitsOf = (size: number): number => Math.round(tokens / (size / 10)) / 10;
  if (inUnitsOf(1e3) < 1000) return `${inUnitsOf(1e3)}k`;
  return inUnitsOf(1e6) < 1000 ? `${inUnitsOf(1e6)}M` : `${inUnitsOf(1e9)}B`;
}

/** `1 token`, `12.4k tokens`. */
export function tokenPhrase(tokens: number): string {
  return `${formatTokens(tokens)} ${tokens === 1 ? "token" : "tokens"}`;
}

/** `$1.20`. A cost too small for cents is `<$0.01`, so that it does not read as free. */
export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** A path with the home directory written as `~`. */
export function tildePath(path: string, home: string | null): string {
  const base = home?.replace(/\/+$/, "");
  return base && (path === base || path.startsWith(`${base}/`)) ? `~${path.slice(base.length)}` : path;
}

/** `950 B`, `12.4 KiB`, `1.2 GiB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
