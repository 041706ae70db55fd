package dev.dvt.connectors.folder;

import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.Jdbc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A folder of files that a test writes as another tool would. */
public final class TestingFolder implements AutoCloseable {
    private final Path root;
    private final Workbench bench;

    public TestingFolder(Path project, Map<String, Object> settings) {
        root = project.resolve("lake");
        Map<String, Object> fields = new HashMap<>(settings);
        fields.put("path", "lake");
        bench = new Workbench(TestingDatabase.withoutSql(new Output("lake", "file", fields, project)));
    }

    /** An output whose path needs care in SQL and in a glob. */
    public static Output oddlyNamed(Path project, String format) {
        return new Output(
                "lake", "filesystem", Map.of("path", "la[k]e=1", "prefix", "it's", "format", format), project);
    }

    public Workbench bench() {
        return bench;
    }

    /** The file's path, with the folders above it created. */
    public Path file(String name) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return root.resolve(name);
    }

    public void write(String name, String text) throws IOException {
        Files.writeString(file(name), text);
    }

    public void writeParquet(String name, String query) throws IOException, SQLException {
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            Jdbc.execute(
                    duckDb,
                    new Step(),
                    "COPY (" + query + ") TO " + Duck.literal(file(name).toString()) + " (FORMAT parquet)");
        }
    }

    /** Each column as its name and type. */
    public List<String> columns(String table) {
        return bench.table(table).columns().stream()
                .map(column -> column.name() + " " + column.type().sql())
                .toList();
    }

    public List<String> read(String table) {
        return bench.read(table);
    }

    @Override
    public void close() {
        bench.close();
    }
}
