package dev.dvt.connectors.seeds;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Reads files that a test writes as seeds, whose column_types are in DuckDB's dialect. */
public abstract class SeedFixture {
    private static final Duck DUCK = new Duck(Path.of(System.getProperty("java.io.tmpdir"), "dvt-seed-tests"), null);

    @TempDir
    protected Path seeds;

    protected final Step step = new Step();
    private final SeedFiles files = new SeedFiles(DUCK);

    @AfterEach
    final void closeFiles() {
        files.close();
    }

    protected final Path write(String name, String text) throws IOException {
        return Files.writeString(seeds.resolve(name), text);
    }

    protected final SourceTable open(Path file) {
        return open(file, Map.of());
    }

    protected final SourceTable open(Path file, Map<String, String> columnTypes) {
        return open(file, new Seed(file.getFileName().toString(), null, Seed.Casing.SNAKE, columnTypes));
    }

    protected final SourceTable open(Path file, Seed seed) {
        return files.open(
                file,
                seed,
                (name, declaration) -> new Column(name, type(declaration), new Column.Origin("test", declaration)),
                step);
    }

    private static DataType type(String declaration) {
        return switch (declaration) {
            case "VARCHAR(3)" -> DataType.sized(Kind.TEXT, 3);
            case "TIMESTAMP(0)" -> DataType.sized(Kind.TIMESTAMP, 0);
            case "NUMERIC" -> DataType.of(Kind.WIDE_DECIMAL);
            case "NUMERIC(41,1)" -> DataType.decimal(41, 1);
            default -> DataType.parse(declaration);
        };
    }

    protected static void execute(String sql) {
        try (DuckSession session = DUCK.session(new Step())) {
            session.execute("prepare a test", sql);
        }
    }

    /** Each column as its name and type. */
    protected static List<String> columns(SourceTable table) {
        return table.columns().stream()
                .map(column -> column.name() + " " + column.type().sql())
                .toList();
    }

    /** Each row as its values between bars. */
    protected final List<String> read(SourceTable table) {
        Scan scan = new Scan(
                table.columns().stream().map(Column::name).toList(), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
        try (Rows rows = table.read(scan, step);
                DuckSession session = DUCK.session(step)) {
            session.consume("read a seed", rows, query -> "CREATE TEMP TABLE seed AS " + query);
            return session.query(
                    "read a seed",
                    "SELECT concat_ws('|', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM seed)",
                    row -> row.getString(1));
        }
    }

    protected final String notes() {
        return String.join("\n", step.notes());
    }
}
