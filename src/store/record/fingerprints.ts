// A record's `fingerprints.json`, and the machine's key, which is kept apart so that a copied record gives no way to guess.

import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import {
  fileInfo,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readRegularFile,
  removeQuietly,
  replaceFile,
} from "../../base/os/files.ts";
import { makeHashers, PARTS, SHORTEST, takeFingerprints } from "../../model/secrets/fingerprint.ts";
import { type SecretValue, secretValues } from "../../model/secrets/variables.ts";
import { fingerprintKeyPath, homeFolder, recordPath } from "./layout.ts";

export const MAX_FINGERPRINTS_BYTES = 4 * 1024 * 1024;

const length = v.pipe(v.number(), v.integer(), v.minValue(SHORTEST));
const schema = v.object({
  salt: v.string(),
  /** The home folder that holds the key, and a digest by which to know that it is still the same one. */
  key: v.nullable(v.object({ home: v.string(), check: v.string() })),
  values: v.array(v.object({
    ...{ name: v.string(), part: v.picklist(PARTS), length, whole_length: length },
    ...{ hint: v.number(), digest: v.string() },
  })),
});

export type SavedFingerprints = v.InferOutput<typeof schema>;

export function parseFingerprints(text: string): SavedFingerprints | null {
  const parsed = v.safeParse(schema, tryParse(text));
  return parsed.success ? parsed.output : null;
}

/** The secret values of an environment on this machine. The path of a file that holds a secret is not one. */
export function secretsIn(environment: Readonly<Record<string, string>>): SecretValue[] {
  return secretValues(environment).filter(({ value }) => !(value[0] === "/" && fileInfo(value)));
}

/** Adds the secret values of an environment to those that the record can recognise. Never throws: the run comes first. */
export function saveFingerprints(dir: string, environment: Readonly<Record<string, string>>): void {
  try {
    const path = recordPath(dir, "fingerprints");
    const earlier = parseFingerprints(readRegularFile(path, MAX_FINGERPRINTS_BYTES).text ?? "");
    const secrets = secretsIn(environment);
    if (earlier && secrets.length === 0) return;
    const saved = earlier ?? { salt: randomHex(), key: null, values: [] };
    if (secrets.length > 0) {
      const hashers = makeHashers(saved.salt, ensureKey());
      const values = [...saved.values, ...secrets.flatMap((secret) => takeFingerprints(secret, hashers))];
      saved.values = [
        ...new Map(values.map((each) => [`${each.part} ${each.whole_length} ${each.digest}`, each])).values(),
      ];
      saved.key ??= hashers.keyed && { home: homeFolder(), check: hashers.keyed.digest("key") };
    }
    replaceFile(path, `${JSON.stringify(saved)}\n`);
  } catch {
    // An export says that the record has none.
  }
}

/** Null where there is no home folder to keep one in. */
function ensureKey(): string | null {
  try {
    const path = fingerprintKeyPath(homeFolder());
    if (!fileInfo(path)) createKey(path);
    return readRegularFile(path, 1024).text;
  } catch {
    return null;
  }
}

/** By a link, so that runs that start together agree on one key and never read half of it. */
function createKey(path: string): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  Deno.mkdirSync(homeFolder(), { recursive: true, mode: PRIVATE_FOLDER });
  try {
    Deno.writeTextFileSync(draft, randomHex(), { mode: PRIVATE_FILE });
    Deno.linkSync(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    removeQuietly(draft);
  }
}

function randomHex(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}
