import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import { selfCommand } from "../../base/os/self.ts";
import { BUILT_FOR } from "../../base/system/built-for.ts";
import { FileProblem, readUserText } from "../../base/user-files/read.ts";
import { expandHome } from "../../store/config/folders.ts";
import { type Content, contentOf } from "./host.ts";
import { withRuntime } from "./npm-copy.ts";
import { systemName } from "./survey.ts";

const HOW_TO_BUILD = "In a clone of agent-stream's repository, run `deno task release` (with only Node, " +
  `\`npx -y deno@${Deno.version.deno} task release\`). Then run this again with \`--from CLONE/dist/release\`.`;

/** The executables that can be installed: those of a release folder, or else this very one. */
export class Executables {
  readonly #folder: string | null;
  readonly #sums = new Map<string, string>();
  readonly #read = new Map<string, Promise<Content>>();

  /** Throws when the folder is not a release. */
  constructor(folder: string | undefined) {
    this.#folder = folder === undefined ? null : resolve(expandHome(folder));
    if (this.#folder === null) return;
    const list = readUserText(`${this.#folder}/SHA256SUMS`);
    if (list === null) throw new UserError(`${quoted(this.#folder)} has no SHA256SUMS. ${HOW_TO_BUILD}`);
    for (const [, sum, name] of list.matchAll(/^([\da-f]{64})[ \t]+\*?(?:\.\/)?(\S+)/gim)) {
      this.#sums.set(name!, sum!.toLowerCase());
    }
  }

  /** Why this computer keeps the program that it runs; null when it gets one like any other machine. */
  get keptHere(): string | null {
    const file = ownFile();
    if (file === null) return this.#folder === null ? "the source that is running" : null;
    // A second copy could come first on the PATH, and hide npm's upgrades.
    return Deno.realPathSync(file).includes("/node_modules/") ? "the one that npm installed, and upgrades" : null;
  }

  /** Whether this program is all there is to send, and suits no machine of this system. */
  lacks(system: string): boolean {
    return this.#folder === null && ownFile() !== null && systemName(BUILT_FOR.os, BUILT_FOR.cpu) !== system;
  }

  /** The executable for a system such as `macos-arm64`. Each is read and checked once. */
  for(system: string): Promise<Content> {
    return this.#read.get(system) ?? this.#read.set(system, this.#find(system)).get(system)!;
  }

  async #find(system: string): Promise<Content> {
    if (this.#folder === null) {
      const [file, own] = [ownFile(), systemName(BUILT_FOR.os, BUILT_FOR.cpu)];
      if (file !== null && own === system) return await contentOf(await withRuntime(await readProgram(file), own));
      const lack = file === null ? "runs from source" : `is for ${own}`;
      throw new UserError(`it needs the executable for ${system}, and this one ${lack}. ${HOW_TO_BUILD}`, 1);
    }
    const name = `agent-stream-${system}`;
    const expected = this.#sums.get(name);
    if (!expected) throw new FileProblem(`${this.#folder}/SHA256SUMS`, `does not list ${name}. ${HOW_TO_BUILD}`);
    const content = await contentOf(await readProgram(`${this.#folder}/${name}`));
    if (content.sha256 === expected) return content;
    throw new FileProblem(`${this.#folder}/${name}`, "does not match its checksum in SHA256SUMS. Build it again.");
  }
}

function ownFile(): string | null {
  const [file, ...rest] = selfCommand();
  return rest.length > 0 ? null : file!;
}

function readProgram(path: string): Promise<Uint8Array<ArrayBuffer>> {
  return Deno.readFile(path).catch((error) => {
    throw new FileProblem(path, `cannot be read: ${describeError(error)}.`);
  });
}
