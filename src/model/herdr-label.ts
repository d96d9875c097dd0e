/** What Herdr calls every run of ours. A name that it knows, such as "claude", it would sometimes ignore. */
export const HERDR_AGENT = "agent-stream";
