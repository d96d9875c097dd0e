import { MissingSeats } from "../../../actions/fleet/missing-seats.ts";
import { AlarmAnnouncer } from "../../../actions/announce-alarms.ts";
import { describeError, quoted, UserError } from "../../../base/os/errors.ts";
import { resolve } from "../../../base/os/paths.ts";
import { print, printProblem } from "../../../base/os/stdio.ts";
import { detectCapabilities } from "../../../base/text/capabilities.ts";
import { Board } from "../../../monitor/board.ts";
import { BoardMonitor } from "../../../monitor/board-monitor.ts";
import { LocalMachine } from "../../../monitor/local-machine.ts";
import { Notifier } from "../../../recorder/notify/notifier.ts";
import { runsFolder } from "../../../store/record/layout.ts";
import {
  defaultTokenPath,
  ensureToken,
  publishAddress,
  readToken,
  servedAddress,
  servedTokenPath,
} from "../../../store/serve-files.ts";
import { baseLook } from "../../theme/look.ts";
import { type Command, defineCommand } from "../command.ts";
import { WHOLE_BOARD_OPTION } from "../overview.ts";
import { countFlag } from "../values.ts";

const DEFAULT_PORT = 7501;
/** Often enough that a change here is on the page within a second. */
const LOCAL_POLL_MS = 600;

export const command: Command = defineCommand({
  usage: "[--board [FILE]]",
  operands: [0, 1],
  options: {
    ...WHOLE_BOARD_OPTION,
    host: { value: "ADDRESS", help: "Where to listen (default: 127.0.0.1)" },
    port: { value: "N", help: `The port (default: ${DEFAULT_PORT}); 0 takes any free one` },
    "read-only": { help: "Show runs, but refuse to answer, send, stop or merge" },
    "allow-host": { value: "NAME", help: "Also answer to this host name; may be repeated", repeats: true },
    url: { value: "URL", help: "The address by which your phone reaches the page, for the login link and for pushes" },
    "token-file": { value: "FILE", help: "The private file that holds the token (default: in the home folder)" },
    "new-token": { help: "Replace the token first, which logs every browser out" },
    demo: { help: "Show a pretend fleet, which needs no agents and touches none of your records" },
    install: { help: "Keep it running with these flags, under systemd or launchd" },
    uninstall: { help: "Stop and remove what --install set up" },
    link: { help: "Print the login link of the server that is running, and exit" },
    quiet: { help: "Do not print the login link, as where the output is logged" },
  },
  details: "Whoever has the link can approve what your agents ask to run. Keep it as you would a password. " +
    "For a phone, put a proxy with TLS in front, such as `tailscale serve --bg 7501`, and give its address as --url.",
  examples: ["agent-stream serve --board", "agent-stream serve --board --url https://laptop.example.ts.net"],
  async run({ flags, operands: [file] }) {
    // Help loads this file too, and needs no web server.
    const { createApp } = await import("../../web/server/app.ts");
    const { isLoopback } = await import("../../web/server/guard.ts");
    const { LiveBoard } = await import("../../web/server/live-board.ts");
    const { printLink } = await import("../login-link.ts");
    if (file !== undefined && !flags.board) {
      throw new UserError(`a file belongs after --board, so ${quoted(file)} is out of place.`);
    }
    const { host = "127.0.0.1", "read-only": readOnly = false } = flags;
    const given = flags.url === undefined ? null : publicAddress(flags.url);
    const modes = (["demo", "install", "uninstall", "link"] as const).filter((mode) => flags[mode]);
    if (modes.length > 1) throw new UserError(`--${modes[0]} and --${modes[1]} do different things. Give one of them.`);
    if (flags.demo && flags.board) throw new UserError("--demo has a board of its own, so leave out --board.");
    if (host.trim() === "") throw new UserError("--host is empty. Give an address, such as 127.0.0.1.");
    const wantedPort = countFlag("port", flags.port) ?? (flags.demo ? 0 : DEFAULT_PORT);
    if (wantedPort > 65_535) throw new UserError(`--port takes 0 to 65535, not ${wantedPort}.`);
    const allowedHosts = [...flags["allow-host"] ?? [], ...given ? [given.hostname] : []].map(hostName);
    if (flags.uninstall) return await (await import("../serve-service.ts")).uninstall();
    if (flags.install && wantedPort === 0) {
      throw new UserError("--port 0 would move the page at every restart. Give --install a fixed port.");
    }
    if (flags.link && flags["token-file"] !== undefined && !flags["new-token"]) readToken(resolve(flags["token-file"]));
    const stopped = modes.length === 0 || flags.demo ? untilSignalled() : null;
    await using demo = flags.demo ? new (await import("../../../actions/demo-fleet.ts")).DemoFleet() : null;
    const tokenFile = resolve(flags["token-file"] ?? (flags.link ? servedTokenPath() : null) ?? defaultTokenPath());
    const token = ensureToken(tokenFile, Boolean(flags["new-token"]));
    if (flags.link) {
      const address = given?.origin ?? servedAddress();
      if (address === null) throw new UserError("no page is being served. `agent-stream serve` starts one.", 1);
      await printLink(address, token);
      return 0;
    }
    const board = demo ? new Board(demo.boardFile) : flags.board ? new Board(file) : null;
    if (board && !board.exists) await printProblem(board.howToWrite);
    if (!isLoopback(host)) {
      await printProblem(
        `listening on ${host} without TLS: whoever can read this network can take the token, and approve commands.`,
      );
    }
    if (flags.install) {
      await (await import("../serve-service.ts")).install([
        ...["--host", host, "--port", String(wantedPort), "--token-file", tokenFile],
        ...allowedHosts.flatMap((name) => ["--allow-host", name]),
        ...given ? ["--url", given.origin] : [],
        ...readOnly ? ["--read-only"] : [],
        ...board ? ["--board", ...file === undefined ? [] : [board.path]] : [],
      ]);
      if (!flags.quiet) await printLink(given?.origin ?? localAddress(host, wantedPort), token);
      return 0;
    }
    const live = new LiveBoard(
      watchRuns(board),
      baseLook({ ...detectCapabilities({}, false), unicode: true }),
      readOnly,
    );
    await demo?.start();
    const server = listen(host, wantedPort, (request) => app.fetch(request));
    const { port } = server.addr;
    const app = createApp({ live, board, host, port, allowedHosts, tokenFile, readOnly });
    const alarms = new AlarmAnnouncer(new Notifier());
    live.start(({ current }) => void alarms.announce(current, live.monitor.machines));

    const address = given?.origin ?? localAddress(host, port);
    using _ = publishAddress(address, tokenFile);
    await (flags.quiet ? print(`serving ${address}\n`) : printLink(address, token));
    await stopped;
    await live.monitor.close();
    return 0;
  },
});

function untilSignalled(): Promise<void> {
  return new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) Deno.addSignalListener(signal, stop);
  });
}

function localAddress(host: string, port: number): string {
  const shown = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  return `http://${shown}:${port}`;
}

function watchRuns(board: Board | null): BoardMonitor {
  const machines = board?.machines() ?? [new LocalMachine([runsFolder()])];
  for (const machine of machines) if (!machine.remote) Object.assign(machine, { pollMs: LOCAL_POLL_MS });
  return new BoardMonitor(machines, [new MissingSeats(undefined, board ?? undefined), ...board?.supplements() ?? []]);
}

function listen(hostname: string, port: number, handler: Deno.ServeHandler): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname, port, onListen() {} }, handler);
  } catch (error) {
    const remedy = error instanceof Deno.errors.AddrInUse
      ? " If that is agent-stream, `serve --link` prints its link."
      : "";
    throw new UserError(`cannot listen on ${quoted(hostname)}, port ${port}: ${describeError(error)}.${remedy}`, 1);
  }
}

function publicAddress(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.pathname === "/") return url;
  throw new UserError(
    `--url takes an address with no path, such as https://laptop.example.ts.net, not ${quoted(text)}.`,
  );
}

/** As people type one: in any case, and perhaps with a scheme or a port. */
function hostName(text: string): string {
  const name = URL.parse(text.includes("://") ? text : `http://${text}`)?.hostname;
  if (name) return name;
  throw new UserError(`--allow-host takes a host name, not ${quoted(text)}.`);
}
