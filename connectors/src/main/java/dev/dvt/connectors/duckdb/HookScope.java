package dev.dvt.connectors.duckdb;

import dev.dvt.connectors.sql.Script;
import java.sql.SQLException;
import java.util.Set;

/** Hooks run in the DuckDB that computes all models of the process, so they may change only their own session. */
final class HookScope {
    private static final Set<String> INSTANCE_WIDE = Set.of("PRAGMA", "ATTACH", "DETACH", "INSTALL", "FORCE", "LOAD");

    private HookScope() {}

    /** The statement, with SESSION where a setting's scope is left to DuckDB. */
    static String confine(Script.Command command) throws SQLException {
        boolean sets = command.word(0).equals("SET") || command.word(0).equals("RESET");
        if (INSTANCE_WIDE.contains(command.word(0)) || (sets && command.word(1).equals("GLOBAL"))) {
            throw new SQLException("it would change the DuckDB that computes other models; move it to on-run-start");
        }
        return sets && !command.word(1).matches("SESSION|LOCAL|VARIABLE")
                ? command.word(0) + " SESSION "
                        + command.sql().substring(command.tokens().getFirst().end())
                : command.sql();
    }
}
