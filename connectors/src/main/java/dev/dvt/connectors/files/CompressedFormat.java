package dev.dvt.connectors.files;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Column;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A text format within gzip or Zstandard. Files are read and written through a plain copy. */
public final class CompressedFormat implements FileFormat {
    public enum Codec {
        GZ,
        ZST
    }

    private static final int BUFFER_BYTES = 1 << 16;

    private final FileFormat plain;
    private final Codec codec;
    private final FileCache<Path> unpacked = new FileCache<>();
    private final Copies copies = new Copies();

    /** The caller still closes the plain format. */
    public CompressedFormat(FileFormat plain, Codec codec) {
        this.plain = plain;
        this.codec = codec;
    }

    @Override
    public String name() {
        return plain.name() + "." + codec.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        Map<Path, String> names = new LinkedHashMap<>();
        files.forEach(file -> names.put(unpack(file, step), file.toString()));
        return new OriginalNames(names)
                .open(step, opening -> plain.open(List.copyOf(names.keySet()), session, opening));
    }

    @Override
    public DataFile openLanded(Path file, List<Column> columns, DuckSession session, Step step) {
        return plain.openLanded(unpack(file, step), columns, session, step);
    }

    private Path unpack(Path file, Step step) {
        return unpacked.get(file, () -> {
            Path copy = copies.newFile();
            try (InputStream packed = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
                    InputStream text =
                            codec == Codec.GZ ? new GZIPInputStream(packed, BUFFER_BYTES) : Zstandard.reading(packed);
                    OutputStream out = Files.newOutputStream(copy)) {
                pour(text, out, copy, step);
            } catch (IOException failure) {
                throw FileErrors.damaged(file, codec == Codec.GZ ? "gzip" : "Zstandard", failure);
            }
            return copy;
        });
    }

    @Override
    public boolean isWritable() {
        return plain.isWritable();
    }

    @Override
    public long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        Path text = file.resolveSibling("uncompressed");
        long count = plain.write(provenance, rows, text, session, step);
        try (InputStream in = Files.newInputStream(text, StandardOpenOption.DELETE_ON_CLOSE);
                OutputStream out = Files.newOutputStream(file);
                OutputStream packed =
                        codec == Codec.GZ ? new GZIPOutputStream(out, BUFFER_BYTES) : Zstandard.writing(out)) {
            pour(in, packed, file, step);
        } catch (IOException failure) {
            throw DvtException.storage("write", file, failure);
        }
        return count;
    }

    /** Throws IOException only for the input, so that a full disk does not pass for a damaged file. */
    private static void pour(InputStream in, OutputStream out, Path written, Step step) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
            step.throwIfCancelled();
            try {
                out.write(buffer, 0, length);
            } catch (IOException failure) {
                throw DvtException.storage("write", written, failure);
            }
        }
    }

    @Override
    public void close() {
        copies.close();
    }

    /** A class of its own, so that the library loads only for such a file. */
    private static final class Zstandard {
        static InputStream reading(InputStream packed) throws IOException {
            return new ZstdInputStreamNoFinalizer(packed);
        }

        static OutputStream writing(OutputStream file) throws IOException {
            return new ZstdOutputStreamNoFinalizer(file).setChecksum(true);
        }
    }
}
