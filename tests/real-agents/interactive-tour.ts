/** Takes a real full-screen agent through everything that can be done to it, and checks its health at each step. */
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { assertRebuilds, listed, privateTmux } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import { descendants, killTree } from "../support/processes.ts";
import { type AgentSandbox, agentSandbox } from "./harness.ts";
import { type AgentName, PINNED } from "./pinned.ts";

export interface Tour {
  /** The model's turn that runs a shell command which needs permission. Left out for an agent that never asks. */
  asks?(command: string): object;
  /** Whether the model is asked again after a denial from outside. */
  goesOnAfterDenial?: boolean;
  /** Writes what a user who has started the agent here before would have: onboarding done, and the folder trusted. */
  prepare(box: AgentSandbox): void | Promise<void>;
  agentArgs?: string[];
  /** The API's error, where the usual one would not end the turn, and what the run's reason then has. */
  refusal?: { message: string; shown: RegExp };
  /** What the screen shows of a permission dialog, and the keys that approve it. */
  dialog?: RegExp;
  approve?: string[];
  interrupt: string[];
}

const PROMPT = "Say hello.\nThis is a second line, with $HOME and 'quotes'.\n\nAnd a fourth.";
const LONG_COMMAND = `touch allowed.txt; until test -e finish; do sleep 0.1; done # ${"and so on ".repeat(30)}the end`;

/** A seat called "real" in a window of this width, and ways to look at it. */
export async function realSeat(name: AgentName, turns: object[], columns: number) {
  const box = await agentSandbox(name, { turns });
  const tmux = privateTmux(box);
  if (columns !== 120) box.write(join(box.home, ".tmux.conf"), `set -g default-size ${columns}x40\n`);
  const screen = () => tmux.run("capture-pane", "-p", "-J");
  const latest = async () => (await listed(box)).filter((run) => run.state).sort((a, b) => a.id < b.id ? 1 : -1)[0];
  const becomes = async (health: string, timeoutMs = 60_000) => {
    try {
      return await eventually(async () => {
        const run = await latest();
        assert.equal(run?.health, health, run?.reason);
        return run;
      }, { intervalMs: 200, timeoutMs });
    } catch (cause) {
      const display = box.read(box.record((await latest()).id, "display.txt")).slice(-1500);
      throw new Error(`not ${health}. The screen:\n${await screen()}\nThe display:\n${display}`, { cause });
    }
  };
  const ok = async (...args: string[]) => {
    const { code, stdout, stderr } = await box.run(args);
    assert.equal(code, 0, `${args[0]}: ${stdout}${stderr}\n${code === 0 ? "" : await screen()}`);
    return stdout;
  };
  return {
    ...{ box, tmux, screen, latest, becomes, ok },
    async [Symbol.asyncDispose]() {
      await box.run(["stop", "real"]);
      await tmux[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
    },
  };
}

/** The model's turns that need no tool, in the API that this agent speaks. */
export function modelTurns(name: AgentName) {
  const isAnthropic = PINNED[name].api === "anthropic";
  const says = (text: string) => isAnthropic ? { blocks: [{ text }] } : { text };
  return {
    says,
    slow: { ...says("This answer never comes."), delayMs: 120_000 },
    error: { error: { status: 400, type: "invalid_request_error", message: "The scripted request was refused." } },
  };
}

/** With KEEP_RECORDS set to a folder, each tour leaves its records there, to be made into fixtures. */
export function testInteractive(name: AgentName, tour: Tour): void {
  const { says, slow, error } = modelTurns(name);
  if (tour.refusal) error.error.message = tour.refusal.message;
  const turns = [
    says("Hello from the first turn."),
    ...tour.asks
      ? [
        ...[tour.asks(LONG_COMMAND), says("The allowed job is done.")],
        ...[tour.asks("touch denied.txt"), ...tour.goesOnAfterDenial ? [says("I was refused.")] : []],
        ...[tour.asks("touch typed.txt"), says("The typed job is done.")],
      ]
      : [],
    ...[slow, error, says("Recovered."), says("I am back.")],
  ];
  for (const columns of [30, 120]) {
    Deno.test(`${name} at ${columns} columns is watched, answered, prompted and resumed`, async (t) => {
      await using seat = await realSeat(name, turns, columns);
      const { box, tmux, screen, becomes, ok } = seat;
      const exists = (file: string) => [...Deno.readDirSync(box.project)].some((entry) => entry.name === file);
      const asked = () => JSON.stringify(box.model.requests);
      const turnEndsWith = async (answer: string) => {
        await ok("wait", "real", "--until", "idle", "--timeout", "60s");
        assert.equal((await ok("read", "real")).trim(), answer);
      };
      let isOnTrack = true;
      const step = async (title: string, run: () => Promise<void>) => isOnTrack &&= await t.step(title, run);
      const up = async (resume: boolean) => {
        const { code, stderr } = await tmux.up({
          name: "real",
          agent: name,
          agent_args: tour.agentArgs,
          ...resume && { resume },
        });
        assert.equal(code, 0, stderr);
      };
      await tour.prepare(box);

      await step("it starts idle", async () => {
        await up(false);
        await becomes("idle", 120_000);
        assert.equal(await tmux.run("display-message", "-p", "#{window_width}"), String(columns));
      });
      await step("send gives it a prompt of several lines, and read its answer", async () => {
        await ok("send", "real", PROMPT);
        await turnEndsWith("Hello from the first turn.");
        assert.ok(asked().includes(JSON.stringify(PROMPT).slice(1, -1)), "the model got the prompt as it was sent");
        await eventually(async () => assert.ok((await seat.latest()).state.usage?.output > 0, "tokens are counted"));
      });
      if (tour.asks) {
        await step("a send at its permission prompt runs nothing, and an allow from outside does", async () => {
          await ok("send", "real", "Run the job.");
          await becomes("blocked");
          assert.ok(
            JSON.parse(await ok("explain", "real", "--json")).requests[0].detail.join("\n").includes(LONG_COMMAND),
          );
          assert.equal((await box.run(["send", "real", "Please stop, do not run that."])).code, 1);
          await becomes("blocked", 0);
          assert.ok(!exists("allowed.txt"));
          await ok("answer", "real", "allow");
          await eventually(() => exists("allowed.txt"));
          await becomes("working", 0);
          box.write("calc/finish", "");
          await turnEndsWith("The allowed job is done.");
          assert.ok(!asked().includes("Please stop"));
        });
        await step("a denial from outside runs nothing", async () => {
          await ok("send", "real", "Run another.");
          await becomes("blocked");
          await ok("answer", "real", "deny");
          await becomes("idle");
          assert.ok(!exists("denied.txt"));
        });
        await step("an answer at the keyboard comes first", async () => {
          await ok("send", "real", "Run a third.");
          const [{ id }] = (await becomes("blocked")).state.requests;
          await eventually(async () => assert.match(await screen(), tour.dialog!));
          // A dialog can ignore keys in its first moments.
          await eventually(async () => {
            if (exists("typed.txt")) return;
            if (tour.dialog!.test(await screen())) await tmux.run("send-keys", ...tour.approve!);
            return false;
          }, { intervalMs: 1500 });
          await turnEndsWith("The typed job is done.");
          assert.equal((await box.run(["answer", "real", "--request", id, "deny"])).code, 1);
        });
      }
      await step("Esc leaves it idle, with no answer", async () => {
        await ok("send", "real", "Think for ever.");
        await eventually(() => asked().includes("Think for ever."));
        await becomes("working", 0);
        for (const key of tour.interrupt) await tmux.run("send-keys", key, ";", "run-shell", "sleep 0.15");
        assert.equal((await becomes("idle")).state.result.kind, "cancelled");
        assert.equal((await box.run(["read", "real"])).code, 1);
      });
      await step("an API error is failed, until the next prompt", async () => {
        await ok("send", "real", "Once more.");
        assert.match((await becomes("failed")).reason, tour.refusal?.shown ?? /scripted request was refused/);
        assert.equal((await box.run(["wait", "real"])).code, 3);
        await ok("send", "real", "And again.");
        await turnEndsWith("Recovered.");
        assert.doesNotMatch(asked(), /Think for ever\.(\\n|\s)*Once more/, "an old draft is not sent again");
      });
      await step("a kill is a crash, and the conversation comes back", async () => {
        const { id, state } = await becomes("idle");
        await assertRebuilds(box, id);
        const pid = Number(await tmux.run("display-message", "-p", "#{pane_pid}"));
        const killed = [pid, ...descendants(pid).map((row) => row.pid)];
        killTree(pid);
        await becomes("crashed");
        // Copilot asks before it resumes a session whose last process still exists, even as a zombie.
        if (name === "copilot") await eventually(() => !killed.some((each) => existsSync(`/proc/${each}`)));
        await up(true);
        assert.notEqual((await becomes("idle", 120_000)).id, id);
        await ok("send", "real", "Are you there?");
        await turnEndsWith("I am back.");
        assert.deepEqual((await seat.latest()).state.resume, { session: state.session, status: "resumed" });
        assert.match(
          JSON.stringify(
            box.model.requests.findLast((each) =>
              JSON.stringify(each).includes("Are you there?") && JSON.stringify(each).includes("tools")
            ),
          ),
          /Hello from the first turn/,
        );
      });
      const keep = Deno.env.get("KEEP_RECORDS");
      if (keep) cpSync(box.record(""), `${keep}/${name}-${columns}`, { recursive: true });
    });
  }
}
