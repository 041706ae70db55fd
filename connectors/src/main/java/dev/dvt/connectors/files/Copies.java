package dev.dvt.connectors.files;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The files into which a format rewrites what DuckDB cannot read as it stands. The first one creates their folder. */
public final class Copies implements AutoCloseable {
    private @Nullable Scratch scratch;
    private int count;

    public synchronized Path newFile() {
        if (scratch == null) {
            scratch = Scratch.create(Path.of(System.getProperty("java.io.tmpdir")));
        }
        return scratch.file(String.valueOf(count++));
    }

    @Override
    public synchronized void close() {
        if (scratch != null) {
            scratch.close();
        }
    }
}
