/** What Cursor sends, after a blank line, when it fails. */
export const CURSOR_ERRORS = [
  "Error: RetriableError: [unavailable] the line went dead",
  "Error: NonRetriableError: the model is not on offer",
  "Error: ActionRequiredError: the allowance is used up\nIt renews next month.",
  "Error: ConnectError: [deadline_exceeded]\n    at send (client.js:1:2)",
  "Error: T: [internal] no reply",
  "Error: [unauthenticated] the key was refused",
  "Upgrade your plan to continue",
];

/** Answers that only talk of an error. */
export const TALK_OF_ERRORS = [
  "The log had `Error: RetriableError: [unavailable] x`, so I added a retry.",
  "Error: RetriableError: [unavailable] x\n\nThat is the line you asked about.",
  "The last line of the log is:\n\nError: RetriableError: [unavailable] x",
  "It prints\n```\nError: ConnectError: [aborted] x\n```",
  "Error: none found.",
  'The banner now reads "Upgrade your plan to continue"',
];
