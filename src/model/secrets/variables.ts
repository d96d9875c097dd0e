// Which of a run's variables are secret, and in which forms their values may turn up.

/** Names more secret variables, separated by commas. */
export const SECRETS_VARIABLE = "AGENT_STREAM_SECRETS";

const ANYWHERE = /TOKEN(?!S|IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|API_?KEY|PRIVATE_?KEY|ACCESS_?KEY|CREDENTIAL/i;
const LAST_WORD = /(^|_)(KEY|PASS|AUTH|AUTHORIZATION|PAT|DSN|COOKIE|CONNECTION_STRING|WEBHOOK(_URL)?)$|_PWD$/i;
const ONLY_ABOUT_ONE = /_(FILE|PATH|DIR|URL|URI|ENDPOINT|NAME|TYPE|STORE|HELPER|LIMIT|TTL)$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/;

export interface SecretValue {
  name: string;
  value: string;
}

/** The secret values in an environment. The password in a URL is one, whatever its variable is called. */
export function secretValues(environment: Readonly<Record<string, string>>): SecretValue[] {
  const named = (environment[SECRETS_VARIABLE] ?? "").split(/[\s,]+/);
  return Object.entries(environment).flatMap(([name, value]) => {
    const isSecret = named.includes(name) || (hasSecretName(name) && !/^(true|false|(en|dis)abled?)$/i.test(value));
    const values = [isSecret ? value : "", URL_PASSWORD.exec(value)?.[1] ?? ""];
    return values.filter(Boolean).map((value) => ({ name, value }));
  });
}

function hasSecretName(name: string): boolean {
  if (name === SECRETS_VARIABLE || /PUBLI(C|SHABLE)_KEY$/i.test(name)) return false;
  return LAST_WORD.test(name) || (ANYWHERE.test(name) && !ONLY_ABOUT_ONE.test(name));
}

/** A value as it would stand in a URL, and as much of its Base64 as does not depend on what follows it. */
export function encodedForms(value: string): string[] {
  const bytes = new TextEncoder().encode(value);
  const base64 = bytes.subarray(0, bytes.length - bytes.length % 3).toBase64();
  return [encodeURIComponent(value.toWellFormed()), base64].filter((form) => form !== value);
}
