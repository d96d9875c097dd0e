// The page's own files, from inside the executable. They hold no data, so they need no login.
import { type Handler, Hono } from "hono";
import { compress } from "hono/compress";
import { etag } from "hono/etag";
import { UserError } from "../../../base/os/errors.ts";
import { chooseTheme } from "../../../store/config/theme-choice.ts";
import { findTheme, meansBaseLook } from "../../theme/find-theme.ts";
import type { Theme } from "../../theme/parse-theme.ts";
import iconPng from "../assets/icon.png.base64" with { type: "text" };
import icon from "../assets/icon.svg" with { type: "text" };
import shell from "../assets/index.html" with { type: "text" };
import manifest from "../assets/manifest.webmanifest" with { type: "text" };
import script from "../assets/page.js.txt" with { type: "text" };
import boardStyle from "../assets/board.css" with { type: "text" };
import baseStyle from "../assets/base.css" with { type: "text" };
import reportStyle from "../assets/report.css" with { type: "text" };
import runStyle from "../assets/run.css" with { type: "text" };
import { themeCss } from "./theme-css.ts";

/** The addresses of the views in page/app.tsx. */
const VIEWS = ["/", "/runs/:run", "/report"];

export function assetRoutes(): Hono {
  const routes = new Hono();
  const serve = (path: string, type: string, body: string | Uint8Array<ArrayBuffer>): void => {
    const reply: Handler = () => new Response(body, { headers: { "Content-Type": type, "Cache-Control": "no-cache" } });
    routes.get(path, compress(), etag(), reply);
  };
  for (const view of VIEWS) serve(view, "text/html; charset=utf-8", shell);
  serve("/page.js", "text/javascript; charset=utf-8", script);
  serve(
    "/page.css",
    "text/css; charset=utf-8",
    themeCss(themeColours()) + baseStyle + boardStyle + runStyle + reportStyle,
  );
  serve("/manifest.webmanifest", "application/manifest+json", manifest);
  serve("/icon.svg", "image/svg+xml", icon);
  serve("/icon.png", "image/png", Uint8Array.fromBase64(iconPng));
  return routes;
}

/** Null for the base look, which is also what a broken theme gets in a terminal. */
function themeColours(): Theme["colors"] | null {
  const { theme, project, env } = chooseTheme(Deno.cwd(), Deno.env.toObject());
  try {
    return meansBaseLook(theme.value) ? null : findTheme(theme.value, project.folder, env).theme.colors;
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
