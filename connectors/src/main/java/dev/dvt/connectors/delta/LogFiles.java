package dev.dvt.connectors.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.bucket.TableFolder;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import io.delta.kernel.defaults.engine.DefaultExpressionHandler;
import io.delta.kernel.defaults.engine.DefaultFileSystemClient;
import io.delta.kernel.defaults.engine.DefaultJsonHandler;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ExpressionHandler;
import io.delta.kernel.engine.FileSystemClient;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A table's folder as Delta Kernel's storage, for as long as one version is in use. Kernel knows it by a made-up
 * address, so that no character of the real one needs escaping.
 */
final class LogFiles implements FileIO {
    static final String ROOT = "dvt://table/root";

    private final TableFolder folder;

    /** Kernel reads each commit once for the columns and once for the files. */
    private final Map<String, byte[]> commits = new ConcurrentHashMap<>();

    LogFiles(TableFolder folder) {
        this.folder = folder;
    }

    TableFolder folder() {
        return folder;
    }

    /** Kernel's own handlers, but for its Parquet one, which needs Hadoop. */
    Engine engine(Step step) {
        record Handlers(LogFiles log, Step step) implements Engine {
            @Override
            public ExpressionHandler getExpressionHandler() {
                return new DefaultExpressionHandler();
            }

            @Override
            public JsonHandler getJsonHandler() {
                return new DefaultJsonHandler(log);
            }

            @Override
            public FileSystemClient getFileSystemClient() {
                return new DefaultFileSystemClient(log);
            }

            @Override
            public ParquetHandler getParquetHandler() {
                return new Checkpoints(log, step);
            }
        }
        return new Handlers(this, step);
    }

    /** Gives Kernel's failures their codes. */
    <T> T call(String verb, Callable<T> work) {
        try {
            return work.call();
        } catch (Exception failure) {
            DvtException coded = DvtException.from(failure);
            if (coded.code() != ErrorCode.BUG) {
                throw coded;
            }
            String message = "Cannot " + verb + " the Delta table at " + folder.location() + ": "
                    + String.valueOf(failure.getMessage())
                            .replace(ROOT + "/", folder.location())
                            .replace(ROOT, folder.location())
                            .lines()
                            .findFirst()
                            .orElse("");
            boolean refused = failure instanceof UnsupportedOperationException
                    || (failure instanceof KernelException
                            && (verb.equals("write")
                                    || failure.getClass().getSimpleName().startsWith("Unsupported")));
            throw refused
                    ? new DvtException(
                            ErrorCode.NOT_SUPPORTED,
                            message,
                            "turn that feature of the table off, or use another table",
                            failure)
                    : new DvtException(
                            ErrorCode.MALFORMED_FILE,
                            message,
                            "restore the table's _delta_log, or delete the table and build it anew",
                            failure);
        }
    }

    /** @param path as Kernel spells it, or a full URL */
    StoredObject object(String path) {
        String location = folder.bucket().location() + "/";
        String plain = path.replaceFirst("^s3[an]:", "s3:").replaceFirst("^file:/+", "/");
        String key = path.startsWith(ROOT + "/")
                ? folder.prefix() + path.substring(ROOT.length() + 1)
                : plain.startsWith(location) ? plain.substring(location.length()) : null;
        if (key == null || List.of(key.split("/", -1)).contains("..")) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot read the Delta table at " + folder.location() + ", it names a file outside the output: "
                            + path.replace(ROOT + "/", ""),
                    "read a deep clone of the table, or widen the output's prefix");
        }
        return new StoredObject(folder.bucket(), folder.local(), key);
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) throws FileNotFoundException {
        String start = object(path).key();
        List<Bucket.Entry> entries =
                folder.bucket().entries(start.substring(0, start.lastIndexOf('/') + 1), Bucket.Depth.CHILDREN);
        if (entries.isEmpty()) {
            throw new FileNotFoundException(path);
        }
        return Utils.toCloseableIterator(entries.stream()
                .filter(entry -> !entry.isFolder() && entry.key().compareTo(start) >= 0)
                .sorted(Comparator.comparing(Bucket.Entry::key))
                .map(this::status)
                .iterator());
    }

    private FileStatus status(Bucket.Entry entry) {
        return FileStatus.of(
                ROOT + "/" + entry.key().substring(folder.prefix().length()),
                entry.size(),
                entry.modified().toEpochMilli());
    }

    @Override
    public FileStatus getFileStatus(String path) throws FileNotFoundException {
        return status(folder.bucket().find(object(path).key()).orElseThrow(() -> new FileNotFoundException(path)));
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public boolean mkdirs(String path) {
        return true;
    }

    @Override
    public InputFile newInputFile(String path, long size) {
        return new InputFile() {
            @Override
            public long length() throws IOException {
                return content(path).length;
            }

            @Override
            public String path() {
                return path;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                return new Content(ByteBuffer.wrap(content(path)));
            }
        };
    }

    private byte[] content(String path) throws FileNotFoundException {
        byte[] content = commits.get(path);
        if (content == null) {
            content = folder.bucket().get(object(path).key()).orElseThrow(() -> new FileNotFoundException(path));
            if (path.endsWith(".json")) {
                commits.put(path, content);
            }
        }
        return content;
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return new OutputFile() {
            @Override
            public String path() {
                return path;
            }

            @Override
            public PositionOutputStream create(boolean atomic) {
                throw new UnsupportedOperationException("Only Kernel's Parquet writer streams a file");
            }

            @Override
            public void writeAtomically(CloseableIterator<String> lines, boolean overwrite) throws IOException {
                StringBuilder text = new StringBuilder();
                try (lines) {
                    lines.forEachRemaining(line -> text.append(line).append('\n'));
                }
                write(path, text.toString().getBytes(UTF_8), overwrite);
            }
        };
    }

    /** A commit holds an id of its own, so equal content means that an earlier try of this very request has won. */
    private void write(String path, byte[] content, boolean overwrite) throws IOException {
        String key = object(path).key();
        if (overwrite) {
            folder.bucket().put(key, content);
        } else if (!folder.bucket().putIfAbsent(key, content) && !Arrays.equals(content(path), content)) {
            throw new FileAlreadyExistsException(path);
        }
    }

    @Override
    public boolean delete(String path) {
        folder.bucket().delete(List.of(object(path).key()));
        return true;
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) throws IOException {
        write(to, content(from), overwrite);
    }

    private static final class Content extends SeekableInputStream {
        private final ByteBuffer bytes;

        Content(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public long getPos() {
            return bytes.position();
        }

        @Override
        public void seek(long position) {
            bytes.position(Math.toIntExact(position));
        }

        @Override
        public void readFully(byte[] into, int offset, int length) {
            bytes.get(into, offset, length);
        }

        @Override
        public int read() {
            return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            int count = Math.min(length, bytes.remaining());
            bytes.get(into, offset, count);
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
