// The frame around every view. To add a view, give it a route here and its address in server/asset-routes.ts.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { LocationProvider, Route, Router, useLocation } from "preact-iso/router";
import { runPagePath } from "../../../model/page-address.ts";
import { REFUSED_LOGIN } from "../protocol.ts";
import { BoardView } from "./board-view.tsx";
import { ConnectionContext, useConnection, useServer } from "./connection.ts";
import { Badge, needsPhrase } from "./health.tsx";
import { ReportView } from "./report-view.tsx";
import { RunView } from "./run-view.tsx";
import { type Notice, NoticeContext } from "./steering.ts";

const NOTICE_MS = 6000;

export function App(): VNode {
  return (
    <ConnectionContext.Provider value={useServer()}>
      <LocationProvider scope={/^\/($|runs\/|report($|\?))/}>
        <Frame />
      </LocationProvider>
    </ConnectionContext.Provider>
  );
}

function Frame(): VNode {
  const { status, board, now } = useConnection();
  const { path } = useLocation();
  const [notice, setNotice] = useState<Notice | null>(null);
  const main = useRef<HTMLElement>(null);
  const needs = status === "live" ? board?.rows.filter((row) => row.needsPerson).length ?? 0 : null;
  const count = status === "connecting" ? "…" : needs === null ? "?" : String(needs || "");
  const title = path === "/report"
    ? "Report"
    : board?.rows.find(({ run }) => run !== null && runPagePath(run) === path)?.title;
  useEffect(() => showInTab(count, title), [count, title]);
  useEffect(() => main.current?.focus({ preventScroll: true }), [path]);
  useEffect(() => {
    const timer = notice && !notice.failed ? setTimeout(setNotice, NOTICE_MS, null) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <NoticeContext.Provider value={setNotice}>
      <header class="top">
        <div class="bar">
          <a class="brand" href="/">
            <img src="/icon.svg" alt="" width="24" height="24" />agent-stream
          </a>
          {path !== "/" && path !== "/report" && !!needs && (
            <a href="/">
              <Badge tone="warn" icon="ask" word={needsPhrase(needs)} />
            </a>
          )}
          {board?.readOnly && <span class="dim">read-only</span>}
          {status === "live" && <Badge tone="calm" icon="dot" word="live" />}
        </div>
        {status === "lost" && (
          <p class="banner" role="alert">
            <b>No connection to the server.</b>{" "}
            {now > 0 && `Nothing is known since ${new Date(now).toLocaleTimeString()}. `}Trying again…
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1}>
        {status === "logged-out" ? <LogIn /> : !board ? <h1 class="alone dim">Connecting…</h1> : (
          <Router>
            <Route path="/runs/:run" component={RunView} />
            <Route path="/report" component={ReportView} />
            <Route default component={BoardView} />
          </Router>
        )}
        <p class="unseen" role="status">{needs ? needsPhrase(needs) : ""}</p>
        <div role="status">
          {notice && (
            <div class={`card notice ${notice.failed ? "err" : "ok"}`}>
              <span>{notice.text}</span>
              <button type="button" onClick={() => setNotice(null)}>Close</button>
            </div>
          )}
        </div>
      </main>
    </NoticeContext.Provider>
  );
}

/** An app on an iPhone's home screen has no address bar, so the link can be pasted here. */
function LogIn(): VNode {
  const [link, setLink] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    location.assign(`/login?token=${link.trim().replace(/^.*[?&]token=/, "")}`);
  };
  return (
    <form class="card padded stack alone" onSubmit={submit}>
      <h1>Log in</h1>
      {location.search === REFUSED_LOGIN && (
        <p class="err toned" role="alert">That link is wrong, or has been replaced.</p>
      )}
      <p>Run this on the machine that serves the page. Then open the link, scan its code, or paste it here.</p>
      <pre class="well">agent-stream serve --link</pre>
      <input
        type="password"
        aria-label="Login link"
        placeholder="Login link"
        autocomplete="off"
        required
        value={link}
        onInput={(event) => setLink(event.currentTarget.value)}
      />
      <button type="submit" class="main">Log in</button>
    </form>
  );
}

function showInTab(count: string, run: string | undefined): void {
  document.title = `${count ? `(${count}) ` : ""}${run ? `${run} · ` : ""}agent-stream`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" ` +
    `fill="${count === "?" ? "#ff7b72" : "#f5b342"}"/><text x="16" y="24" text-anchor="middle" ` +
    `font-family="sans-serif" font-weight="bold" font-size="22">${count.length > 2 ? "99" : count}</text></svg>`;
  document.querySelector<HTMLLinkElement>("link[rel=icon]")!.href = count
    ? `data:image/svg+xml,${encodeURIComponent(svg)}`
    : "/icon.svg";
}
