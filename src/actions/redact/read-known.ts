import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { makeHashers, takeFingerprints } from "../../model/secrets/fingerprint.ts";
import type { Machine, ReadableFile } from "../../monitor/machine.ts";
import { MAX_FINGERPRINTS_BYTES, parseFingerprints, secretsIn } from "../../store/record/fingerprints.ts";
import type { KnownValues } from "./known-values.ts";

/** How far back a conversation is followed. An agent can repeat what it saw in an earlier run of it. */
const MAX_EARLIER_RUNS = 10;

/** How many of a run's own secret variables can be recognised: all, only the long ones and only whole, or none. */
export type Coverage = "all" | "long" | "none";

/** What can be recognised in a run: its own variables, those of the runs that it continues, and this process's. */
export async function readKnownValues(
  machine: Machine,
  dir: string,
): Promise<{ known: KnownValues[]; coverage: Coverage }> {
  const own = await readRecord(machine, dir);
  const known = [...own ? [own] : [], presentValues()];
  for (let at: string | null = dir, count = 0; count < MAX_EARLIER_RUNS; count++) {
    at = asString(asObject(tryParse(await readText(machine, at, "header"))).continues);
    if (at === null) break;
    const earlier = await readRecord(machine, at);
    if (earlier) known.push(earlier);
  }
  return { known, coverage: !own ? "none" : own.hashers.keyed || own.values.length === 0 ? "all" : "long" };
}

export function presentValues(): KnownValues {
  const hashers = makeHashers(crypto.randomUUID(), "");
  return { hashers, values: secretsIn(Deno.env.toObject()).flatMap((secret) => takeFingerprints(secret, hashers)) };
}

async function readRecord(machine: Machine, dir: string): Promise<KnownValues | null> {
  const saved = parseFingerprints(await readText(machine, dir, "fingerprints"));
  if (!saved) return null;
  const { salt, key, values } = saved;
  const hashers = makeHashers(salt, key && await readText(machine, dir, { keyIn: key.home }));
  return { values, hashers: hashers.keyed?.digest("key") === key?.check ? hashers : { ...hashers, keyed: null } };
}

async function readText(machine: Machine, dir: string, file: ReadableFile): Promise<string> {
  return new TextDecoder().decode((await machine.read(dir, file, 0, MAX_FINGERPRINTS_BYTES))?.bytes);
}
