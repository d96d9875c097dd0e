import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { resolve } from "../../base/os/paths.ts";
import { selfCommand } from "../../base/os/self.ts";
import { BUILT_FOR } from "../../base/system/built-for.ts";
import { FileProblem, readUserText } from "../../base/user-files/read.ts";
import { expandHome } from "../../store/config/folders.ts";
import { type Content, sha256 } from "./host.ts";
import { systemName } from "./survey.ts";

const HOW_TO_BUILD = "Run `deno task release` in a checkout of agent-stream, and add `--from CHECKOUT/dist/release`.";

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

  /** False when there is no release folder and this program is not one file: it runs from source, or from npm. */
  get hasAny(): boolean {
    return this.#folder !== null || ownFile() !== null;
  }

  /** The executable for a system such as `macos-arm64`. Each is read and checked once. */
  for(system: string): Promise<Content> {
    return this.#read.get(system) ?? this.#read.set(system, this.#find(system)).get(system)!;
  }

  async #find(system: string): Promise<Content> {
    if (this.#folder === null) {
      const [file, own] = [ownFile(), systemName(BUILT_FOR.os, BUILT_FOR.cpu)];
      if (file !== null && own === system) return await fileContent(file);
      const lack = file === null ? "is not a single file that could be copied" : `is for ${own}`;
      throw new UserError(`it needs the executable for ${system}, and this one ${lack}. ${HOW_TO_BUILD}`, 1);
    }
    const name = `agent-stream-${system}`;
    const expected = this.#sums.get(name);
    if (!expected) throw new FileProblem(`${this.#folder}/SHA256SUMS`, `does not list ${name}. ${HOW_TO_BUILD}`);
    const content = await fileContent(`${this.#folder}/${name}`);
    if (content.sha256 === expected) return content;
    throw new FileProblem(`${this.#folder}/${name}`, "does not match its checksum in SHA256SUMS. Build it again.");
  }
}

function ownFile(): string | null {
  const [file, ...rest] = selfCommand();
  return rest.length > 0 || Deno.realPathSync(file!).includes("/node_modules/") ? null : file!;
}

async function fileContent(path: string): Promise<Content> {
  try {
    const bytes = await Deno.readFile(path);
    return { size: bytes.length, sha256: await sha256(bytes), open: async () => (await Deno.open(path)).readable };
  } catch (error) {
    throw new FileProblem(path, `cannot be read: ${describeError(error)}.`);
  }
}
