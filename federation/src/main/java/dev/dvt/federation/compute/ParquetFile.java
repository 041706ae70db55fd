package dev.dvt.federation.compute;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import java.nio.file.Path;

/** Rows at rest between two steps: one Parquet file, with columns named by position and of their carrier types. */
public record ParquetFile(Path folder) {
    /** The file is read once, soon and nearby, so light compression and no dictionaries cost the least. */
    private static final String OPTIONS =
            "FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false";

    /** Writes a source's rows, in any order unless they come in one slice, and returns how many there were. */
    public long write(DuckSession session, String action, Rows rows) {
        return session.consume(
                action, rows, query -> copySql(query, rows.slices().size() == 1));
    }

    String copySql(String carrierQuery, boolean ordered) {
        return "COPY (" + carrierQuery + ") TO " + Duck.literal(file().toString()) + " (" + OPTIONS
                + ", PRESERVE_ORDER " + ordered + ")";
    }

    /** A table expression. A folder named like {@code a=b} above the project must not become a column. */
    public String scanSql() {
        return "read_parquet(" + Duck.pathLiteral(file()) + ", hive_partitioning = false)";
    }

    public long bytes() {
        return file().toFile().length();
    }

    private Path file() {
        return folder.resolve("rows.parquet");
    }
}
