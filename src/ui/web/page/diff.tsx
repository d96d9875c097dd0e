// What a run changed in its worktree.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../../base/text/units.ts";
import type { PageDiff } from "../run-protocol.ts";
import { readPath, useReading } from "./api.ts";
import { sentence, spelt } from "./text.tsx";

/** A larger diff starts with its files folded. */
const OPEN_BYTES = 60_000;
const TONES: Record<string, string> = { "+": "ok", "-": "err", "@": "accent" };

export function Diff({ run, version }: { run: string; version: unknown }): VNode {
  const [asked, setAsked] = useState(0);
  const { value: diff, problem } = useReading<PageDiff>(readPath(run, "/diff"), `${version} ${asked}`);
  const patches = useMemo(() => diff?.patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean) ?? [], [diff]);
  if (problem || !diff) return <p class="padded dim">{sentence(problem ?? "Loading…")}</p>;
  const total = (key: "added" | "removed"): number => diff.files.reduce((sum, file) => sum + file[key], 0);
  return (
    <div class="padded stack close">
      <div class="line spread">
        <span>
          {plural(diff.files.length, "file")} changed <b class="ok toned">+{total("added")}</b>{" "}
          <b class="err toned">−{total("removed")}</b>
        </span>
        <button type="button" onClick={() => setAsked(asked + 1)}>Refresh</button>
      </div>
      {diff.cut && (
        <p class="warn toned">
          Only the first MiB is shown. <code>agent-stream diff</code> prints it all.
        </p>
      )}
      {diff.dirty_submodules.length > 0 && (
        <p class="warn toned">Not shown: uncommitted changes in {diff.dirty_submodules.join(", ")}.</p>
      )}
      {patches.map((patch, at) => <FilePatch key={at} patch={patch} startsOpen={diff.patch.length < OPEN_BYTES} />)}
    </div>
  );
}

function FilePatch({ patch, startsOpen }: { patch: string; startsOpen: boolean }): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const title = patch.slice("diff --git ".length, patch.indexOf("\n")).replace(/^a\/(.*) b\/\1$/, "$1");
  const drawn = useMemo(() => {
    if (!isOpen) return null;
    const lines = patch.replace(/\nGIT binary patch\n[^]*/, "\nbinary file\n").slice(0, -1).split("\n").slice(1);
    const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
    return lines.filter((line, at) => (firstHunk >= 0 && at >= firstHunk) || !/^(index|---|\+\+\+) /.test(line))
      .map((line, at) => <span key={at} class={TONES[line[0] ?? ""]}>{spelt(line.replace(/\r$/, ""))}</span>);
  }, [patch, isOpen]);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{spelt(title)}</code>
      </summary>
      <pre class="patch">{drawn}</pre>
    </details>
  );
}
