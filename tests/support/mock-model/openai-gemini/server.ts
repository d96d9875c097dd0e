// A scripted stand-in for the OpenAI and Gemini APIs.
import { chat } from "./chat.ts";
import { gemini } from "./gemini.ts";
import { responses } from "./responses.ts";
import { type Scenario, sleep, type Turn } from "./scenario.ts";

const WIRES = [responses, chat, gemini];
/** For side requests, such as naming the session. They do not use up a turn. */
const ASIDE: Turn = { text: '{"title":"Calc work"}' };
const EXHAUSTED: Turn = { error: { status: 400, message: "mock: no turns left in the scenario" } };

interface Body {
  tools?: unknown[];
  input?: { type?: string }[];
  text?: { format?: unknown };
}

/** A request from the agent's main loop offers tools and does not ask for structured output. */
function isMainLoop(body: Body): boolean {
  // Codex's newer models send their tools as an input item instead of in `tools`.
  const toolsInInput = body.input?.some?.((item) => item.type === "additional_tools");
  return Boolean(body.tools?.length || toolsInInput) && !body.text?.format;
}

export function handler(scenario: Scenario, log?: (entry: object) => void) {
  let next = 0;

  function take(): Turn {
    const turn = scenario.turns[next] ?? EXHAUSTED;
    if (!turn.repeat) next++;
    return turn;
  }

  return async (request: Request): Promise<Response> => {
    const path = new URL(request.url).pathname;
    const body = await request.json().catch(() => null);
    log?.({ method: request.method, path, body });

    const wire = WIRES.find((w) => w.matches(path));
    if (!wire || !body) {
      return Response.json({ error: { message: `mock: no route for ${path}` } }, { status: 404 });
    }

    const turn = isMainLoop(body) ? take() : ASIDE;
    await sleep(turn.delayMs);
    if (turn.error) {
      const { status, headers } = turn.error;
      return Response.json(wire.errorBody(turn.error), { status, headers });
    }

    const model = body.model ?? path.match(/models\/([^:]+):/)?.[1] ?? "mock";
    // Random, so that a resumed conversation never sees an id twice.
    const id = crypto.randomUUID().slice(0, 8);
    const frames = ReadableStream.from(wire.stream(turn, id, model));
    return new Response(frames.pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "text/event-stream" },
    });
  };
}
