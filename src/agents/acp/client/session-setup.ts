import type { DialogueOptions } from "../../dialogue.ts";
import type { JsonObject } from "../../../base/json/narrow.ts";
import type { Narrator } from "../../narrator/narrator.ts";
import { type AskingStep, planAskingSteps } from "./asking-steps.ts";
import { readRefusalReason, type Rpc } from "./rpc.ts";
import { buildChange, findSetting, readSettings, type Setting } from "./settings.ts";

interface SetupContext extends Pick<DialogueOptions, "model" | "permission"> {
  rpc: Rpc;
  out: Narrator;
  sessionId: string;
  version: 1 | 2;
  /** Called once the session is as the user wants it. */
  ready(): void;
  fail(subtype: string, cause: string): void;
}

/** Applies the model and then the permission policy to a session that has just been opened. */
export class SessionSetup {
  readonly #context: SetupContext;
  #settings: Setting[];

  constructor(context: SetupContext, session: JsonObject) {
    this.#context = context;
    this.#settings = readSettings(session);
  }

  start(): void {
    const { permission } = this.#context;
    // The model goes first, because it can change which modes there are.
    this.#chooseModel(() => this.#makeAsk(permission === "allow" ? [] : planAskingSteps(this.#settings)));
  }

  #chooseModel(next: () => void): void {
    const { model, out, fail } = this.#context;
    if (model === null) return next();
    const setting = findSetting(this.#settings, "model");
    if (!setting) {
      out.warning(`--model ${model} is not applied: this agent offers no choice of model`);
      return next();
    }
    const choice = setting.choices.find(({ value }) => value === model) ??
      setting.choices.find(({ name }) => name.toLowerCase() === model.toLowerCase());
    // Agents accept more models than they list, so the agent is the judge.
    const value = choice?.value ?? model;
    if (value === setting.current) return next();
    this.#change(setting, value, (refusal) => {
      if (refusal === null) return next();
      const choices = setting.choices.map((each) => each.value).join(", ") || "none";
      fail("model_refused", `the agent refused model ${model}; it offers ${choices} (${refusal})`);
    });
  }

  #makeAsk([step, ...rest]: readonly AskingStep[]): void {
    const { out, permission, ready } = this.#context;
    if (!step) return ready();
    if (step.kind === "unknown") {
      const doubt = step.mode === null ? "this agent" : `mode ${step.mode}`;
      out.warning(
        `cannot tell whether ${doubt} asks before acting; --permission ${permission} covers only what it asks`,
      );
      return this.#makeAsk(rest);
    }
    const { setting } = step;
    if (step.kind === "impossible") return this.#failToAsk(setting, "there is no mode that does");
    this.#change(setting, step.value, (refusal) => {
      if (refusal !== null) return this.#failToAsk(setting, `switching failed: ${refusal}`);
      const now = this.#settings.find(({ id }) => id === setting.id);
      if (now && now.current !== step.value) return this.#failToAsk(setting, "the agent did not switch");
      out.note(`${setting.id} switched from ${setting.current} to ${step.value}, so that the agent asks first`);
      this.#makeAsk(rest);
    });
  }

  #failToAsk({ id, current }: Setting, why: string): void {
    this.#context.fail(
      "never_asks",
      `${id} ${current} does not ask before acting, and ${why}; change the agent's settings or use --permission allow`,
    );
  }

  #change(setting: Setting, value: string | boolean, done: (refusal: string | null) => void): void {
    const { rpc, sessionId, version } = this.#context;
    rpc.call(buildChange(sessionId, setting, value, version), (reply) => {
      if (!reply.ok) return done(readRefusalReason(reply.error));
      const reported = readSettings(reply.result);
      this.#settings = this.#settings.map((old) =>
        reported.find(({ id }) => id === old.id) ?? (old.id === setting.id ? { ...old, current: value } : old)
      );
      done(null);
    });
  }
}
