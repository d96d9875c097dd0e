// In the list, each run keeps the callsign and the colour that its own project's theme gave it.

import { findTheme, isThemePath } from "../theme/find-theme.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { LocalMachine } from "../../monitor/local-machine.ts";
import { gitTopLevel } from "../../base/os/git.ts";
import type { Env } from "../../base/text/capabilities.ts";
import { sliceColumns } from "../../base/text/width.ts";
import { CALLSIGN_WIDTH, pickCallsign } from "../theme/callsign.ts";
import type { Look } from "../theme/look.ts";
import type { Theme } from "../theme/parse-theme.ts";
import { themedLook } from "../theme/themed-look.ts";

export type RunLook = (entry: RunEntry) => Look;

/** The look of each run. No two share a callsign, and each keeps its own for as long as the watcher is open. */
export function runLooks(look: Look, env: Env): RunLook {
  const themed = recordedLooks(look, env);
  const holders = new Map<string, string>();
  const spares = new Map<string, string>();
  const lastNumbers = new Map<string, number>();
  const spareFor = (usual: string): string => {
    // Usual callsigns end in one digit, so a spare never takes one. Three letters leave room for any number.
    const family = sliceColumns(usual, 3);
    const number = (lastNumbers.get(family) ?? 9) + 1;
    lastNumbers.set(family, number);
    return `${sliceColumns(usual.replace(/-\d+$/, ""), CALLSIGN_WIDTH - `-${number}`.length)}-${number}`;
  };
  return (entry) => {
    const own = themed(entry);
    const usual = entry.id === null ? undefined : pickCallsign(entry.id, own)?.text;
    if (!own.decor || usual === undefined) return own;
    if (!holders.has(usual)) holders.set(usual, entry.key);
    if (holders.get(usual) === entry.key) return own;
    if (!spares.has(entry.key)) spares.set(entry.key, spareFor(usual));
    return { ...own, decor: { ...own.decor, spareCallsign: spares.get(entry.key) } };
  };
}

/** The watcher's look, with the callsigns of a run's recorded theme where that theme is to be had here. */
function recordedLooks(look: Look, env: Env): RunLook {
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
