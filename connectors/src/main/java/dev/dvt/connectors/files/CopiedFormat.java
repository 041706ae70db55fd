package dev.dvt.connectors.files;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A format whose files state their types, and which DuckDB reads through a copy in another and cannot write. */
public final class CopiedFormat implements FileFormat {
    public interface Copier {
        DataFile copy(Path file, Path copy, DuckSession session, Step step);
    }

    private final String name;
    private final Supplier<Copier> copier;
    private final StoredRows rows;
    private final FileCache<DataFile> copied = new FileCache<>();
    private final Copies copies = new Copies();

    /** The supplier is first called when a file is opened. */
    public CopiedFormat(String name, Supplier<Copier> copier, StoredRows rows) {
        this.name = name;
        this.copier = copier;
        this.rows = rows;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        return files.stream()
                .map(file -> copied.get(file, () -> copier.get().copy(file, copies.newFile(), session, step)))
                .toList();
    }

    @Override
    public boolean isWritable() {
        return true;
    }

    @Override
    public long write(Provenance provenance, Rows given, Path file, DuckSession session, Step step) {
        return rows.write(provenance, given, file, session, step);
    }

    @Override
    public void close() {
        copies.close();
    }
}
