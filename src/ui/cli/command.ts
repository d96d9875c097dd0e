/** A flag. With `value` (its placeholder in the help) it takes the next argument; without, it is a switch. */
export interface Option {
  value?: string;
  /** One letter that stands for it, after a single dash. */
  short?: string;
  help: string;
  /** Keeps every value. Otherwise the last one wins. */
  repeats?: true;
  /** For shell completion. */
  choices?: readonly string[];
}

export type Options = Readonly<Record<string, Option>>;

export type Flags<Spec extends Options> = {
  readonly [Name in keyof Spec]?: Spec[Name] extends { repeats: true } ? string[]
    : Spec[Name] extends { value: string } ? string
    : boolean;
};

export interface Invocation<Spec extends Options = Options> {
  flags: Flags<Spec>;
  operands: string[];
  /** For each switch, the place of the operand that came straight after it. */
  operandAfter?: Readonly<Record<string, number>>;
  /** What follows `--`, for a command that `takesWorker`. */
  worker: string[];
}

/** One subcommand. The same definition drives parsing, help and completion. */
export interface Command<Spec extends Options = Options> {
  /** What follows the command's name and options in its usage line. */
  usage: string;
  /** The fewest and the most operands. */
  operands: readonly [number, number];
  takesWorker?: true;
  options: Spec;
  /** More help, after the options. */
  details?: string;
  /** For shell completion: what could follow these operands. A usage that starts with RUN is offered runs anyway. */
  suggest?(operands: readonly string[]): readonly string[] | Promise<readonly string[]>;
  examples: readonly string[];
  /** Resolves to the exit status. */
  run(invocation: Invocation<Spec>): Promise<number>;
}

/** What is known of a subcommand without loading its code. */
export interface Listing {
  summary: string;
  load(): Promise<{ command: Command }>;
}

/** The option that a flag such as `--output` or `-o` names, with its key. */
export function findOption({ options }: Command, flag: string): [string, Option] | undefined {
  return Object.entries(options).find(([key, { short }]) => flag === `--${key}` || (short && flag === `-${short}`));
}

/** Gives `run` the types of its own flags. */
export function defineCommand<const Spec extends Options>(command: Command<Spec>): Command {
  return command as unknown as Command;
}
