import { AGENTS } from "./registry.ts";
import { DEMO } from "./demo/demo.ts";
import { TEXT_FORMAT } from "../model/state/run-state.ts";

/** What `--agent` takes. */
export const AGENT_NAMES: readonly string[] = [...AGENTS.map(({ name }) => name), TEXT_FORMAT, DEMO.agent];
