package dev.dvt.connectors.iceberg;

import dev.dvt.connectors.lake.NewFile;
import dev.dvt.connectors.lake.StoredObject;
import java.io.ByteArrayOutputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/** Iceberg's view of one table's storage. It reads and writes only manifests through this, so each is held in memory. */
@SuppressWarnings("serial")
final class TableFiles implements FileIO, SupportsStorageCredentials {
    private final Warehouse warehouse;
    private final Map<String, String> properties;
    private volatile List<StorageCredential> credentials = List.of();

    /** @param properties what the catalog says of the table's storage */
    TableFiles(Warehouse warehouse, Map<String, String> properties) {
        this.warehouse = warehouse;
        this.properties = properties;
    }

    StoredObject object(String location) {
        Map<String, String> merged = new HashMap<>(properties);
        credentials.stream()
                .filter(credential -> location.startsWith(credential.prefix()))
                .max(Comparator.comparingInt(credential -> credential.prefix().length()))
                .ifPresent(credential -> merged.putAll(credential.config()));
        return warehouse.object(location, merged);
    }

    @Override
    public void setCredentials(List<StorageCredential> vended) {
        credentials = vended;
    }

    @Override
    public List<StorageCredential> credentials() {
        return credentials;
    }

    @Override
    public Map<String, String> properties() {
        return properties;
    }

    @Override
    public InputFile newInputFile(String location) {
        StoredObject object = object(location);
        return new InputFile() {
            private byte @Nullable [] content;

            private synchronized InputFile fetched() {
                if (content == null) {
                    content = object.bucket().get(object.key()).orElseThrow(object::missing);
                }
                return new InMemoryInputFile(location, content);
            }

            @Override
            public long getLength() {
                return fetched().getLength();
            }

            @Override
            public SeekableInputStream newStream() {
                return fetched().newStream();
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public boolean exists() {
                return object.bucket().find(object.key()).isPresent();
            }
        };
    }

    /** Iceberg gives each new file a random name, so none is ever in the way. */
    @Override
    public OutputFile newOutputFile(String location) {
        return new OutputFile() {
            @Override
            public PositionOutputStream create() {
                return new Upload(object(location));
            }

            @Override
            public PositionOutputStream createOrOverwrite() {
                return create();
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public InputFile toInputFile() {
                return newInputFile(location);
            }
        };
    }

    /** A data file that DVT did not write stays, since another table or tool may own it. */
    @Override
    public void deleteFile(String location) {
        if (NewFile.isOwn(location)
                || location.matches(".*/metadata/[^/]+\\.(avro|stats|puffin)|.*\\.metadata\\.json")) {
            StoredObject object = object(location);
            object.bucket().delete(List.of(object.key()));
        }
    }

    private static final class Upload extends PositionOutputStream {
        private final StoredObject object;
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        private boolean closed;

        Upload(StoredObject object) {
            this.object = object;
        }

        @Override
        public long getPos() {
            return content.size();
        }

        @Override
        public void write(int value) {
            content.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            content.write(bytes, offset, length);
        }

        @Override
        public void close() {
            if (!closed) {
                object.bucket().put(object.key(), content.toByteArray());
                closed = true;
            }
        }
    }
}
