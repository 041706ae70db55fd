package dev.dvt.cli;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a command takes from the process that runs it.
 *
 * @param terminal whether a person watches the output, so that it may be coloured and rewritten
 */
record Shell(Path directory, Map<String, String> environment, PrintStream out, boolean terminal) {
    static Shell current() {
        Map<String, String> environment = System.getenv();
        // The launcher tests standard output alone; the JDK's own test also wants standard input to be a terminal.
        boolean terminal = Boolean.getBoolean("dvt.terminal") && !"dumb".equals(environment.get("TERM"));
        return new Shell(Path.of("").toAbsolutePath(), environment, System.out, terminal);
    }
}
