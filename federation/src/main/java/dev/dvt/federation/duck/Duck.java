package dev.dvt.federation.duck;

import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The process's DuckDB: one in-memory instance, so that all its work shares one memory limit and spills to one folder. */
public final class Duck implements AutoCloseable {

    private final Properties settings = new Properties();

    private @Nullable DuckDBConnection instance;

    /**
     * Starts nothing until the first session.
     *
     * @param memoryLimit as DuckDB spells it, such as {@code 2GB}; null for DuckDB's default
     */
    public Duck(Path spillDirectory, @Nullable String memoryLimit) {
        settings.setProperty("temp_directory", spillDirectory.toString());
        settings.setProperty("autoinstall_known_extensions", "false");

        if (memoryLimit != null) {
            settings.setProperty("memory_limit", memoryLimit);
        }
    }

    /** Text as a literal in DuckDB's dialect. */
    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** A path as a literal that DuckDB's file readers do not take for a glob. */
    public static String pathLiteral(Path file) {
        return literal(file.toString().replaceAll("[*?\\[]", "[$0]"));
    }

    /** A connection of its own, in UTC, for one thread at a time. */
    public synchronized DuckSession session(Step step) {
        try {
            if (instance == null) {
                instance = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
                Jdbc.execute(instance, new Step(), "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
            }
            return new DuckSession(instance.duplicate(), step);
        } catch (SQLException failure) {
            throw DuckErrors.classify("start DuckDB", failure, step);
        }
    }

    @Override
    public synchronized void close() {
        if (instance != null) {
            DuckSession.closeQuietly(instance);
        }
    }
}
