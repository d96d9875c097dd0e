// Common kinds of secret that secretlint's preset leaves alone, or finds only when they are whole.

import type { Finding } from "./finding.ts";

const SECRET_NAME = String.raw`(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|secret|account)[_-]?key)`;
const SECRET_VARIABLE = String.raw`(?:TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|APIKEY|_KEY|_PASS)`;
/** Not a reference to a variable, a placeholder or a path. */
const LITERAL = String.raw`(?![$<{[(%*~]|\.{0,2}/[a-z.]+/|\.\.\.)`;
const PEM_EDGE = String.raw`[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----`;
/** A viewer may have numbered the lines, and a diff marked them. */
const PEM_MARGIN = String.raw`(?:\s{1,20}(?:\d{1,7}[\t→:|] {0,8})?[-> ]?)`;
const TOKEN_START = String
  .raw`gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[a-z]-|xapp-|npm_|hf_|gsk_|xai-|pypi-|AKIA|ASIA|AIza|SG\.|eyJ|shp[a-z]{2}_|dckr_pat_|lin_api_|hv[sbr]\.|ya29\.|hooks\.slack\.com/services/`;

/** The first group, where there is one, is the secret. */
const RULES: readonly [kind: string, pattern: RegExp][] = [
  ["privatekey", rule(String.raw`-----BEGIN ${PEM_EDGE}(?:(?!-----BEGIN )[^]){0,20000}?-----END ${PEM_EDGE}`)],
  [
    "privatekey",
    rule(
      String
        .raw`-----BEGIN ${PEM_EDGE}(?:${PEM_MARGIN}?(?:[A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=\.\.\.))){1,400}`,
    ),
  ],
  ["privatekey", rule(String.raw`(?<![A-Za-z\d+/=])MI[GHI][A-Za-z\d+/]{3}IBA[ADQ][A-Za-z\d+/=]{20,4096}`)],
  ["aws", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/dg],
  ["google", /\bAIza[\w-]{35}|\bya29\.[\w.-]{30,2048}|\bGOCSPX-[\w-]{28}/dg],
  ["stripe", /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{20,250}/dg],
  ["api key", /(?<![\w-])(?:sk|xai)-(?=[\w-]{0,40}\d)(?=[\w-]{0,60}[A-Za-z\d]{16})[\w-]{30,300}/dg],
  ["pypi", /\bpypi-Ag[\w-]{50,1000}/dg],
  ["tailscale", /\btskey-[a-z]{3,10}-[\w-]{20,100}/dg],
  ["digitalocean", /\bdo[opr]_v1_[a-f\d]{64}/dg],
  ["age", /\bAGE-SECRET-KEY-1[A-Z\d]{58}/dg],
  ["ntfy", /\btk_[a-z\d]{29}\b/dg],
  ["telegram", /(?<!\d)\d{8,10}:AA[\w-]{33}/dg],
  ["discord", /discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/([\w-]{20,100})/dg],
  ["jwt", /(?<![\w-])eyJ[\w-]{8,2048}\.eyJ[\w-]{8,16384}(?:\.[\w-]{0,2048})?/dg],
  ["authorization", /\bauthorization["']?\s?[:=]\s?["']?(?:bearer|basic|token) ([\w.~+/=-]{6,8192})/dgi],
  ["authorization", /\bBearer ((?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{16,8192})/dg],
  ["password", rule(String.raw`://[^\s:/@"']{0,100}:${LITERAL}([^\s/"']{3,200})@`)],
  ["password", rule(String.raw`://[^\s:/@"']{0,100}:${LITERAL}((?!\d+\.\.\.)[^\s/@"']{3,200})(?=\.\.\.|…)`)],
  ["password", rule(String.raw`\bcurl [^\n]{0,300}?(?:-u|--user) ["']?[^\s:]{1,100}:${LITERAL}([^\s"']{3,200})`)],
  ["secret", rule(String.raw`${SECRET_VARIABLE}=["']?${LITERAL}([^\s"'\x60;&(]{4,4096})(?![^\s"'\x60;&])`)],
  [
    "secret",
    rule(String.raw`${SECRET_NAME}["']? {0,3}(?:[:=]|=>|:=) {0,3}["']${LITERAL}([^\s"']{8,4096})(?:["']|$)`, "im"),
  ],
  [
    "secret",
    rule(
      String
        .raw`(?:${SECRET_NAME} {0,3}[:=] {0,3}|--(?:[a-z]{1,20}-)?${SECRET_NAME} )${LITERAL}((?=[\w+/!@#-]{0,40}\d)[\w+/=!@#%^*~-]{8,4096})(?![\w(])`,
      "i",
    ),
  ],
  [
    "cut-off token",
    rule(String.raw`(?<![\w-])(?:${TOKEN_START})(?=[\w+/.-]{0,60}[A-Z\d])[\w+/.-]{4,300}?(?=\.\.\.|…)`),
  ],
];

function rule(source: string, flags = ""): RegExp {
  return new RegExp(source, `dg${flags}`);
}

export function findByOwnRules(text: string): Finding[] {
  return RULES.flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern), ({ indices }) => {
      const [start, end] = indices![1] ?? indices![0]!;
      return { start, end, kind };
    })
  );
}
