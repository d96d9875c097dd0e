// Who may ask. The server can approve commands, so whatever is not known to be allowed is refused.
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { HTTPException } from "hono/http-exception";
import { readToken } from "../../../store/serve-files.ts";
import { REFUSED_LOGIN } from "../protocol.ts";

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[?::1\]?)$/;
/** An address cannot be pointed at this machine by someone else's name server, as a name can. */
const ADDRESS = /^(\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])$/;
/** Browsers keep no cookie for longer. */
const LOGIN_S = 400 * 86_400;
const MAX_OPEN_REQUESTS = 100;

const HEADERS = {
  "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

/** Sets the headers of every reply. It comes first, so that refusals have them too. */
export const setSafetyHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  for (const [header, value] of Object.entries(HEADERS)) context.header(header, value);
  if (!context.res.headers.has("Cache-Control")) context.header("Cache-Control", "no-store");
};

/** Checks `Host` and `Origin`, and limits what is in hand at once. */
export function guardRequests(host: string, allowedHosts: readonly string[]): MiddlewareHandler {
  let open = 0;
  return async (context, next) => {
    const given = context.req.header("Host") ?? "";
    // A URL parser would look past a user name or a path.
    const asked = /^[\w.:[\]-]+$/.test(given) ? URL.parse(`http://${given}`) : null;
    const name = asked?.hostname ?? "";
    const isOurs = isLoopback(name) || [host, ...allowedHosts].includes(name) ||
      (!isLoopback(host) && ADDRESS.test(name));
    if (!isOurs) {
      throw new HTTPException(403, { message: "that host name is not allowed. `serve --allow-host` adds one." });
    }
    const origin = context.req.header("Origin");
    const isForeign = origin === undefined
      // A browser always names the origin of a POST, and only a browser has the cookie.
      ? !["GET", "HEAD"].includes(context.req.method) && context.req.header("Authorization") === undefined &&
        context.req.header("Cookie") !== undefined
      : URL.parse(origin)?.host !== asked!.host;
    if (isForeign) throw new HTTPException(403, { message: "requests from other sites are refused." });
    if (open >= MAX_OPEN_REQUESTS) throw new HTTPException(503, { message: "too many requests at once." });
    open++;
    await next().finally(() => open--);
  };
}

export type TokenCheck = (given: string | undefined) => boolean;

/** Takes as long wherever the two differ. `node:crypto` does this too, but loading it costs more memory than Hono. */
function isSame(secret: string, given: string): boolean {
  let difference = secret.length ^ given.length;
  for (let at = 0; at < secret.length; at++) difference |= secret.charCodeAt(at) ^ given.charCodeAt(at);
  return difference === 0;
}

/** The token, read afresh for each question, so that replacing or removing its file logs everyone out at once. */
export class Login {
  readonly #tokenFile: string;
  readonly #cookie: string;

  /** Browsers do not tell ports apart for cookies, so two servers need two names. */
  constructor(tokenFile: string, port: number) {
    this.#tokenFile = tokenFile;
    this.#cookie = `agent-stream-${port}`;
  }

  /** Reads the file once, for any number of comparisons. Without a usable file nothing is the token. */
  readCheck(): TokenCheck {
    try {
      const token = readToken(this.#tokenFile);
      return (given) => isSame(token, given ?? "");
    } catch {
      return () => false;
    }
  }

  /** What a request offers as its token. */
  offered(context: Context): string | undefined {
    const header = context.req.header("Authorization");
    return header === undefined ? getCookie(context, this.#cookie) : /^Bearer +(\S+)$/i.exec(header)?.[1];
  }

  require(): MiddlewareHandler {
    return async (context, next) => {
      if (this.readCheck()(this.offered(context))) return await next();
      throw new HTTPException(401, { message: "open the login link that `agent-stream serve --link` prints." });
    };
  }

  /** Turns the link's token into a cookie, and takes it out of the address bar. */
  logIn(context: Context): Response {
    const token = context.req.query("token");
    if (!this.readCheck()(token)) {
      if (context.req.header("Accept")?.includes("text/html")) return context.redirect(`/${REFUSED_LOGIN}`, 303);
      throw new HTTPException(401, { message: "that link's token is wrong, or has been replaced." });
    }
    const secure = context.req.header("X-Forwarded-Proto") === "https";
    // Lax, so that a push's link opens logged in. Nothing is changed by a GET.
    setCookie(context, this.#cookie, token!, { httpOnly: true, sameSite: "Lax", maxAge: LOGIN_S, path: "/", secure });
    return context.redirect("/", 303);
  }
}
