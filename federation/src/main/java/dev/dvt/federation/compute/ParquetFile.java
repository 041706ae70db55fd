package dev.dvt.federation.compute;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.LocalFiles;
import dev.dvt.federation.types.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Rows at rest between two steps: one Parquet file, with columns named by position and of their carrier types. */
public record ParquetFile(Path folder, String name) {
    /** The file is read once, soon and nearby, so light compression and no dictionaries cost the least. */
    private static final String OPTIONS =
            "FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false";

    public ParquetFile(Path folder) {
        this(folder, "rows");
    }

    public ParquetFile sibling(String other) {
        return new ParquetFile(folder, other);
    }

    /** Puts the rows of a query, which may read this file, in its place. Returns how many there were. */
    long replace(DuckSession session, String carrierQuery) {
        ParquetFile next = sibling("next");
        long rows = session.execute("fit the result to its table", next.copySql(carrierQuery, true));
        try {
            Files.move(next.file(), file(), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw DvtException.storage("replace", file(), failure);
        }
        return rows;
    }

    public Rows rows(Duck duck, List<Column> columns, Step step) {
        return new DuckRows(duck, "read the result", "FROM " + scanSql(), columns, step, () -> {});
    }

    public void delete() {
        LocalFiles.deleteTree(file());
    }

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
        return folder.resolve(name + ".parquet");
    }
}
