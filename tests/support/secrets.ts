/** Secrets that are made from a seed when a test runs, so that none is in the repository. */
import assert from "node:assert/strict";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const [UPPER, DIGITS] = [LOWER.toUpperCase(), "0123456789"];
const [ALNUM, HEX] = [LOWER + UPPER + DIGITS, `${DIGITS}abcdef`];

export function randomText(seed: number) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8;
  return (length: number, alphabet = ALNUM) =>
    Array.from({ length }, () => alphabet[next() % alphabet.length]).join("");
}

/** `text` is how it would turn up, and `secret` the random part, of which nothing may be left. */
export function seededSecrets(seed: number): { kind: string; text: string; secret: string }[] {
  const random = randomText(seed);
  const base64url = (value) =>
    new TextEncoder().encode(JSON.stringify(value)).toBase64({ alphabet: "base64url", omitPadding: true });
  const pem = (label, body) =>
    ["BEGIN", "END"].map((edge) => `-----${edge} ${label} KEY-----`).join(`\n${body.match(/.{1,64}/g).join("\n")}\n`);
  const kinds = {
    "GitHub token": [random(36), (s) => `ghp_${s}`],
    "GitHub fine-grained token": [`${random(22)}_${random(59)}`, (s) => `github_pat_${s}`],
    "GitLab token": [random(20), (s) => `glpat-${s}`],
    "Anthropic API key": [random(93), (s) => `sk-ant-api03-${s}AA`],
    "Anthropic OAuth token": [random(95), (s) => `sk-ant-oat01-${s}`],
    "OpenAI key": [random(74), (s) => `sk-proj-${s}${btoa("OpenAI")}${s}`],
    "Hugging Face token": [random(34, LOWER + UPPER), (s) => `hf_${s}`],
    "npm token": [random(36), (s) => `npm_${s}`],
    "PyPI token": [random(90), (s) => `pypi-AgE${s}`],
    "Slack token": [random(24), (s) => `xoxb-${random(12, DIGITS)}-${random(12, DIGITS)}-${s}`],
    "Slack webhook": [
      random(24),
      (s) => `https://hooks.slack.com/services/T${random(8, UPPER)}/B${random(8, UPPER)}/${s}`,
    ],
    "SendGrid key": [random(43), (s) => `SG.${random(22)}.${s}`],
    "Docker token": [random(27), (s) => `dckr_pat_${s}`],
    "AWS key id": [random(16, UPPER + DIGITS), (s) => `AKIA${s}`],
    "AWS secret key": [random(40), (s) => `aws_secret_access_key = ${s}`],
    "Google API key": [random(35), (s) => `AIza${s}`],
    "Stripe key": [random(24), (s) => `sk_live_${s}`],
    "Azure storage key": [random(86), (s) => `AccountName=shop;AccountKey=${s}==;EndpointSuffix=example`],
    "JSON Web Token": [random(43), (s) => `${base64url({ alg: "HS256" })}.${base64url({ sub: "ada" })}.${s}`],
    "bearer token": [random(40, HEX), (s) => `Authorization: Bearer ${s}`],
    "password in a URL": [random(14), (s) => `https://ada:${s}@git.example.com/shop.git`],
    "PostgreSQL URL": [random(14), (s) => `postgres://shop:${s}@db.example/shop`],
    "Redis URL": [random(14), (s) => `redis://:${s}@cache:6379`],
    "password in a variable": [random(12), (s) => `DB_PASSWORD=${s}`],
    "password in JSON": [random(12), (s) => `{"password": "${s}"}`],
    "RSA private key": [random(400), (s) => pem("RSA PRIVATE", `MIIE${s}`)],
    "OpenSSH private key": [random(300), (s) => pem("OPENSSH PRIVATE", btoa("openssh-key-v1\0") + s)],
  };
  return Object.entries(kinds).map(([kind, [secret, write]]) => ({ kind, secret, text: write(secret) }));
}

/** Not even eight characters in a row of any secret are in the text. */
export function assertNoTrace(text: string, secrets: { kind: string; secret: string }[]): void {
  const pieces = (secret) => Array.from({ length: secret.length - 7 }, (_, at) => secret.slice(at, at + 8));
  const plain = text.replace(/[\s\\]/g, "");
  assert.deepEqual(
    secrets.filter(({ secret }) => pieces(secret).some((each) => plain.includes(each))).map(({ kind }) => kind),
    [],
  );
}
