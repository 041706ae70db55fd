package dev.dvt.federation.error;

/** Who is at fault for an error, and so whether trying again can help. */
public enum Blame {
    /** The project, its settings or its data must change. */
    USER,
    /** A server or the machine must be mended. */
    EXTERNAL,
    /** The same work may succeed in a moment. Only these are retried. */
    TRANSIENT,
    /** A fault in DVT. */
    INTERNAL
}
