/** Serves one scenario on loopback. By hand: deno run -A serve.ts anthropic claude/plan [PROJECT_DIR] */
import { handler as anthropic } from "./anthropic/server.ts";
import { handler as openAiGemini } from "./openai-gemini/server.ts";

const HANDLERS = { "anthropic": anthropic, "openai-gemini": openAiGemini };
export type Api = keyof typeof HANDLERS;

/** The project folders that the scenario files name. */
const SCRIPTED_PROJECT = /\/home\/(?:dev|ada)\/calc/g;

export interface MockModel extends AsyncDisposable {
  url: string;
  /** Every request so far: `{ method, path, body }`. */
  requests: object[];
}

/** `scenario` is the name of a file under the API's scenarios/ folder, or a scenario itself. */
export function serveModel(api: Api, scenario: string | object, project: string): MockModel {
  const text = typeof scenario === "string"
    ? Deno.readTextFileSync(new URL(`${api}/scenarios/${scenario}.json`, import.meta.url))
    : JSON.stringify(scenario);
  const script = JSON.parse(text.replace(SCRIPTED_PROJECT, () => JSON.stringify(project).slice(1, -1)));
  const requests: object[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    HANDLERS[api](script, (entry) => requests.push(entry)),
  );
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

if (import.meta.main) {
  const [api = "", scenario, project = Deno.cwd()] = Deno.args;
  if (!Object.hasOwn(HANDLERS, api) || !scenario) {
    console.error(`usage: serve.ts ${Object.keys(HANDLERS).join("|")} SCENARIO [PROJECT_DIR]`);
    Deno.exit(2);
  }
  console.log(serveModel(api as Api, scenario, project).url);
}
