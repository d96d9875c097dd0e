import { FileProblem } from "../../base/user-files/read.ts";
import { defaultBoardPath, readBoardFile } from "./board-file.ts";

/** The host name, in a form that a board accepts. */
export function shortHostName(): string {
  return Deno.hostname().split(".")[0]!.replace(/[^\w-]/g, "-").slice(0, 24) || "here";
}

/** What a person calls this machine: the name that they gave it, or its name on the board, or else its host name. */
export function ownMachineName(): string {
  try {
    return Deno.env.get("AGENT_STREAM_MACHINE") ||
      (readBoardFile(defaultBoardPath())?.find(({ local }) => local)?.name ?? shortHostName());
  } catch (error) {
    if (error instanceof FileProblem) return shortHostName();
    throw error;
  }
}
