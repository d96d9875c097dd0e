import { Crew } from "../actions/control/crew.ts";
import { eventually } from "../support/eventually.ts";

export function configure(crew: Crew, config: object): void {
  crew.write("home/.config/agent-stream/config.json", JSON.stringify(config));
}

/** A machine called `name` with this config. */
export function machine(name: string, config: object): Crew {
  const crew = new Crew();
  crew.env.AGENT_STREAM_MACHINE = name;
  configure(crew, config);
  return crew;
}

export function outbox(crew: Crew): string[] {
  return [...Deno.readDirSync(`${crew.streamHome}/outbox`)].map(({ name }) => name).filter((name) =>
    /\.push$/.test(name)
  );
}

export function outboxEmptied(crew: Crew): Promise<unknown> {
  return eventually(() => outbox(crew).length === 0);
}

/** The id of the process that sends this machine's pushes. Only Linux can say which it is. */
export function sender(crew: Crew): Promise<number> {
  const has = (pid, file, text) => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/${file}`).includes(text);
    } catch {
      return false;
    }
  };
  return eventually(() => {
    const found = [...Deno.readDirSync("/proc")].map(({ name }) => Number(name))
      .filter((pid) => has(pid, "cmdline", "push-sender") && has(pid, "environ", `=${crew.streamHome}\0`));
    return found.length === 1 && found[0];
  });
}

/** A webhook's server, which answers with `status`. */
export class Hook {
  status = 200;
  tries = 0;
  readonly taken = [];
  readonly #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const [body, { status }] = [await request.json(), this];
    this.tries++;
    if (status === 200) this.taken.push(body);
    return new Response(status === 200 ? "ok" : "no_service", { status, headers: { location: "/elsewhere" } });
  });
  readonly url = `http://127.0.0.1:${this.#server.addr.port}/services/SECRET-PATH`;

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }
}
