package dev.dvt.cli;

import java.util.logging.LogManager;

/** The JDK's own manager drops every handler as the JVM begins to shut down, which is when a worker drains. */
public final class LastingLogManager extends LogManager {
    @Override
    public void reset() {}
}
