package dev.dvt.project;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One command line, with the DBT_* variables that stand for its flags. */
public final class Invocation {
    private Invocation() {}

    /**
     * @param verb one of dbt's, or sync; the second word of {@code docs} and {@code source} is the first argument
     * @param arguments all other words, including the flags that stood before the verb
     * @throws dev.dvt.federation.error.DvtException USAGE, for an unknown verb or flag, or a wrong value
     */
    public static Invocation parse(
            String verb, List<String> arguments, Path workingDirectory, Map<String, String> environment) {
        throw new UnsupportedOperationException();
    }

    /** Where the verb stands in a whole command line, past any flags and their values; -1 if there is none. */
    public static int verbIndex(List<String> words) {
        throw new UnsupportedOperationException();
    }

    /** The verb, with {@code list} spelled {@code ls}. */
    public String verb() { throw new UnsupportedOperationException(); }

    /** Whether the verb builds nodes, and so goes through {@link Project#prepare}: run, build, seed, test, snapshot. */
    public boolean buildsNodes() { throw new UnsupportedOperationException(); }

    public boolean quiet() { throw new UnsupportedOperationException(); }

    public boolean debug() { throw new UnsupportedOperationException(); }

    public boolean jsonLog() { throw new UnsupportedOperationException(); }

    /** False under --no-use-colors, DBT_USE_COLORS=false and NO_COLOR. */
    public boolean colors() { throw new UnsupportedOperationException(); }

    public boolean failFast() { throw new UnsupportedOperationException(); }

    /** The flag of {@code debug} that checks every output. */
    public boolean all() { throw new UnsupportedOperationException(); }
}
