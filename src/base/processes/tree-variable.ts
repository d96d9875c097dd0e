/** Set for a worker to a value of its own. It marks descendants that lost both their parent and their group. */
export const TREE_VARIABLE = "AGENT_STREAM_TREE";

/** The value for a detached recorder, which belongs to no tree even if a worker started it. */
export const DETACHED = "detached";
