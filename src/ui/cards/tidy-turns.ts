/** Words a verdict's count of turns for a person. The record keeps `1 turns` and `? turns`, which programs parse. */
export function tidyTurns(verdict: string): string {
  return verdict.replace(/(\(\d+ms), \? turns/, "$1").replace(/(\(\d+ms, 1 turn)s/, "$1");
}
