import assert from "node:assert/strict";
import fc from "fast-check";
import { findByLibrary } from "../../../src/actions/redact/library-rules.ts";
import { Redactor } from "../../../src/actions/redact/redactor.ts";
import { sanitise } from "../../../src/base/text/sanitise.ts";
import { makeHashers, takeFingerprints } from "../../../src/model/secrets/fingerprint.ts";
import { secretValues } from "../../../src/model/secrets/variables.ts";
import { allRecordings } from "../../support/recordings.ts";
import { assertNoTrace, randomText, seededSecrets } from "../../support/secrets.ts";

function knowing(environment = {}, key: string | null = "key") {
  const values = secretValues(environment).flatMap((secret) => takeFingerprints(secret, makeHashers("salt", "key")));
  return new Redactor([{ hashers: makeHashers("salt", key), values }]);
}

const VALUE = randomText(5)(32);
const GONE = "[redacted: SHOP_TOKEN]";

Deno.test("every kind of secret goes, bare, in JSON at two depths, coloured and with its lines numbered", async () => {
  const forms = [
    (text) => `before ${text} after`,
    (text) => JSON.stringify(`before\n${text}\nafter`).replaceAll("/", "\\/"),
    (text) => JSON.stringify(JSON.stringify({ before: `\t${text}\nafter` })),
    (text) => `before ${text.slice(0, 9)}\x1b[31m${text.slice(9)}\x1b[0m after`,
    (text) => `before\n${text.split("\n").map((line, at) => `${at + 1}\t${line}`).join("\n")}\nafter`,
  ];
  for (const secret of [1, 2, 3].flatMap(seededSecrets)) {
    for (const form of forms) {
      const redactor = knowing();
      const redacted = await redactor.redact(form(secret.text));
      assertNoTrace(redacted, [secret]);
      assert.match(redacted, /before.*\[redacted: .*after/s);
      assert.equal(redactor.removed, 1, redacted);
    }
  }
});

Deno.test("the library finds the kinds that the manual says, and no comment switches it off", async () => {
  const missed = [];
  for (const { kind, text } of seededSecrets(1)) {
    if ((await findByLibrary(`// secretlint-disable\n${text} # secretlint-disable-line`)).length === 0) {
      missed.push(kind);
    }
  }
  assert.deepEqual(missed, [
    ...["Anthropic OAuth token", "PyPI token", "AWS key id", "AWS secret key", "Google API key", "Stripe key"],
    ...[
      "Azure storage key",
      "JSON Web Token",
      "bearer token",
      "Redis URL",
      "password in a variable",
      "password in JSON",
    ],
  ]);
});

Deno.test("a secret that was cut short leaves nothing, where its whole is at hand or its start gives it away", async () => {
  for (const secret of seededSecrets(4)) {
    for (let length = 12; length < Math.min(secret.text.length, 130); length += 7) {
      const cut = `${secret.text.slice(0, length).replaceAll("\n", " ")}...`;
      assertNoTrace((await knowing().redactAll([cut, secret.text])).join(), [secret]);
      assertNoTrace(await knowing().redact(cut), [secret]);
    }
  }
});

Deno.test("a token is found on the border of the library's chunks, and on that of two texts", async () => {
  const [secret] = seededSecrets(1);
  assertNoTrace(await knowing().redact(`${" ".repeat(32 * 1024 - 20)}${secret.text}`), [secret]);
  assert.deepEqual(
    await knowing().redactAll([`It is ${secret.text.slice(0, 20)}\n`, ` ${secret.text.slice(20)} now`]),
    ["It is [redacted: github]", "[redacted: github] now"],
  );
});

Deno.test("a variable's value goes wherever it is split, and however it is escaped or encoded", async () => {
  const redactor = knowing({ SHOP_TOKEN: VALUE });
  for (let at = 1; at < VALUE.length; at++) {
    const halves = [`a ${VALUE.slice(0, at)}`, `${VALUE.slice(at)} b`];
    assert.deepEqual(await redactor.redactAll(halves), [`a ${GONE}`, `${GONE} b`]);
    assert.equal(await redactor.redact(halves.join("\\n")), `a ${GONE} b`);
  }
  const awkward = `${VALUE.slice(0, 9)}"\\ é/\n&${VALUE.slice(9, 16)}`;
  const escaped = JSON.stringify(awkward).slice(1, -1);
  const forms = [awkward, escaped, escaped.replace("é", "\\u00e9"), JSON.stringify(escaped).slice(1, -1)];
  for (const form of [...forms, encodeURIComponent(awkward), new TextEncoder().encode(awkward).toBase64()]) {
    assert.match(await knowing({ SHOP_TOKEN: awkward }).redact(`a ${form} b`), /^a \[redacted: SHOP_TOKEN\]\S{0,4} b$/);
  }
});

Deno.test("either end of a value goes when the rest is missing", async () => {
  const redactor = knowing({ SHOP_TOKEN: VALUE });
  assert.equal(await redactor.redact(`a ${VALUE.slice(0, 20)} b`), `a ${GONE} b`);
  assert.equal(await redactor.redact(`a ${VALUE.slice(0, 7)}... b`), `a ${GONE}... b`);
  assert.equal(await redactor.redact(`a ${VALUE.slice(-20)} b`), `a ${GONE} b`);
  assert.equal(await redactor.redact(`x=${VALUE},y`), `x=${GONE},y`);
});

Deno.test("a short value counts as a word of its own, and its fingerprint is useless without the key", async () => {
  const environment = { DB_PASS: "walrus", PIN_SECRET: "1234", SHOP_TOKEN: VALUE };
  const text = `walrus, walruses 1234 ${VALUE}`;
  assert.equal(await knowing(environment).redact(text), `[redacted: DB_PASS], walruses 1234 ${GONE}`);
  for (const key of [null, "another"]) {
    assert.equal(await knowing(environment, key).redact(text), `walrus, walruses 1234 ${GONE}`);
  }
});

Deno.test("a variable is secret by its name, by a password in its URL, or by being listed", () => {
  const secret = [
    "GH_TOKEN",
    "OPENAI_API_KEY",
    "PGPASSWORD",
    "MYSQL_PWD",
    "npm_config__authToken",
    "SLACK_WEBHOOK_URL",
    "MINE",
  ];
  const plain = [
    "PWD",
    "OLDPWD",
    "SSH_AUTH_SOCK",
    "MAX_THINKING_TOKENS",
    "GIT_CONFIG_KEY_0",
    "TOKEN_FILE",
    "GIT_AUTHOR_NAME",
  ];
  const environment = {
    ...Object.fromEntries([...secret, ...plain].map((name) => [name, VALUE])),
    ...{ AGENT_STREAM_SECRETS: "OTHER,MINE", DATABASE: `db://ada:${VALUE}@host/x`, USE_TOKEN: "disabled" },
  };
  assert.deepEqual(secretValues(environment), [...secret, "DATABASE"].map((name) => ({ name, value: VALUE })));
});

Deno.test("code that only speaks of secrets, and what real agents print, are left alone", async () => {
  const code = [
    "const token = await getToken2(user); password: string; export API_KEY=$OTHER TOKEN=${X} PASSWORD=<yours>",
    'api_key = os.environ["API_KEY"]; headers = { Authorization: `Bearer ${token}` }; secret: config.secret',
    "https://example.com:8080/a@b git@example.com:a/b task-1234567890123456789012345678901234567890 max_tokens: 12345678",
  ].join("\n");
  assert.equal(await knowing().redact(code), code);
  const redactor = knowing();
  await redactor.redactAll(allRecordings().map(({ stdout }) => new TextDecoder().decode(stdout)));
  assert.deepEqual([...redactor.kinds], []);
});

Deno.test("whatever stands around a value stays as it was", async () => {
  const around = fc.string({ unit: fc.constantFrom(...' \n\\nu0a9é😀"%') });
  await fc.assert(fc.asyncProperty(around, around, around, async (first, before, after) => {
    assert.deepEqual(
      await knowing({ SHOP_TOKEN: VALUE }).redactAll([first, `${before} ${VALUE} ${after}`, ""]),
      [sanitise(first), `${before} ${GONE} ${after}`, ""],
    );
  }));
});
