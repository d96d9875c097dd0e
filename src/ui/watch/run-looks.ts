// In the list, each run keeps the callsign and the colour that its own project's theme gave it.

import { findTheme, isThemePath } from "../theme/find-theme.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { gitTopLevel } from "../../base/os/git.ts";
import type { Env } from "../../base/text/capabilities.ts";
import type { Look } from "../theme/look.ts";
import type { Theme } from "../theme/parse-theme.ts";
import { themedLook } from "../theme/themed-look.ts";

export type RunLook = (entry: RunEntry) => Look;

/** The watcher's look, with the callsigns of a run's recorded theme where that theme is to be had here. */
export function runLooks(look: Look, env: Env): RunLook {
  const { decor } = look;
  if (!decor || decor.callsigns.length === 0) return () => look;
  const known = new Map<string, Look>();
  const lookWith = (theme: Theme | null): Look => {
    const eggs = Object.keys(decor.eggs).length > 0 && theme?.eggsDefault === true;
    const own = theme && themedLook(theme, look.capabilities, { surface: "watcher", motion: false, eggs }).decor;
    if (
      !own || own.callsigns.length === 0 || own.name === decor.name && own.callsigns.join() === decor.callsigns.join()
    ) return look;
    const { callsigns, runPaints: ships, eggs: { callsign_1701 } } = own;
    return { ...look, decor: { ...decor, callsigns, runPaints: ships, eggs: { ...decor.eggs, callsign_1701 } } };
  };
  return ({ state, machine }) => {
    if (!state?.theme) return look;
    // Another machine's paths mean nothing here.
    const dir = machine instanceof LocalMachine ? state.project.dir : null;
    const key = `${dir}\0${state.theme.name}`;
    if (!known.has(key)) known.set(key, lookWith(recordedTheme(state.theme.name, dir, env)));
    return known.get(key)!;
  };
}

function recordedTheme(name: string, dir: string | null, env: Env): Theme | null {
  const isPath = isThemePath(name);
  if (isPath && !dir) return null;
  try {
    const top = dir ? gitTopLevel(dir) : null;
    const wanted = isPath && !/^[/~]/.test(name) ? `${dir}/${name}` : name;
    return findTheme(wanted, top && `${top}/.agent-stream`, env).theme;
  } catch {
    // The run has had its own warning, and a row is no place for another.
    return null;
  }
}
