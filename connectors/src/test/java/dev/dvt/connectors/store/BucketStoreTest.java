package dev.dvt.connectors.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.Stores;
import dev.dvt.connectors.s3.TestingMinio;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.BucketStore;
import dev.dvt.federation.store.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketStoreTest extends StoreContract {
    private final TestingMinio minio = TestingMinio.createBucket();
    private final AtomicInteger downloads = new AtomicInteger();

    @Override
    Store open() {
        return Stores.open(minio.location(), folder, minio.environment());
    }

    @Override
    List<String> stored() {
        return minio.objects();
    }

    @Test
    void aReaderDownloadsOnceAndTheWriterNever() {
        Store writer = new BucketStore(new Relay(), folder);
        writer.once("step", String.class, writing("file"));
        assertThat(writer.files("step").resolve("file")).hasContent("file");
        assertThat(downloads).hasValue(0);
        Store reader = new BucketStore(new Relay(), folder);
        assertThat(reader.files("step")).isEqualTo(reader.files("step"));
        assertThat(downloads).hasValue(1);
    }

    @Test
    void aBrokenDownloadIsNeverServed() {
        open().once("step", String.class, writing("file"));
        Store reader = new BucketStore(
                new Relay() {
                    @Override
                    public boolean download(String key, Path file) {
                        boolean found = super.download(key, file);
                        if (downloads.get() == 1) {
                            throw lost();
                        }
                        return found;
                    }
                },
                folder.resolve("reader"));
        assertThatThrownBy(() -> reader.files("step")).hasMessage("lost");
        assertThat(folder.resolve("reader")).isEmptyDirectory();
        assertThat(reader.files("step").resolve("file")).hasContent("file");
        assertThat(downloads).hasValue(2);
    }

    @Test
    void aMarkThatWasSentTwiceIsOurOwn() {
        Store store = new BucketStore(
                new Relay() {
                    @Override
                    public boolean putIfAbsent(String key, byte[] content) {
                        super.putIfAbsent(key, content);
                        return super.putIfAbsent(key, content);
                    }
                },
                folder);
        assertThat(store.once("step", String.class, writing("file"))).isEqualTo("file");
        assertThat(open().files("step").resolve("file")).hasContent("file");
    }

    @Test
    void aMarkWhoseAnswerWasLostKeepsItsFiles() {
        Store store = new BucketStore(
                new Relay() {
                    @Override
                    public boolean putIfAbsent(String key, byte[] content) {
                        if (super.putIfAbsent(key, content)) {
                            throw lost();
                        }
                        return false;
                    }
                },
                folder);
        assertThatThrownBy(() -> store.once("step", String.class, writing("first")))
                .hasMessage("lost");
        assertThat(store.once("step", String.class, writing("second"))).isEqualTo("first");
        assertThat(store.files("step").resolve("first")).hasContent("first");
    }

    @Test
    void anAttemptWhoseFilesAreDeletedLeavesNoMark() {
        Store store = new BucketStore(
                new Relay() {
                    @Override
                    public void upload(String key, Path file) {
                        super.upload(key, file);
                        open().delete("run");
                    }
                },
                folder);
        assertThatThrownBy(() -> store.once("run/step", String.class, writing("file")))
                .hasMessageContaining("not in the store");
        assertThat(stored()).isEmpty();
    }

    @Test
    void copiesOfWhatAnotherProcessDeletedArePruned() {
        BucketStore store = new BucketStore(minio.open(), folder);
        store.once("gone", String.class, writing("gone"));
        store.once("kept", String.class, writing("kept"));
        open().delete("gone");
        store.prune();
        assertThat(localFiles()).singleElement().asString().endsWith("kept");
    }

    @Test
    void aServerThatIgnoresTheConditionIsRefused() {
        Bucket careless = new Relay() {
            @Override
            public boolean putIfAbsent(String key, byte[] content) {
                put(key, content);
                return true;
            }
        };
        assertThatThrownBy(() -> new BucketStore(careless, folder)).hasMessageContaining("ignores conditional writes");
        assertThat(stored()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gs://key:secret@bucket",
                "relative/path",
                "",
                "s3://",
                "s3://key:secret@bucket/a",
                "s3://bucket/a/../b",
                "s3://bucket//a",
                "s3://bucket/a?key=secret"
            })
    void aWrongLocationIsRefused(String location) {
        assertThatThrownBy(() -> Stores.open(location, folder, minio.environment()))
                .isInstanceOfSatisfying(
                        DvtException.class,
                        error -> assertThat(error.code()).isIn(ErrorCode.USAGE, ErrorCode.NOT_SUPPORTED))
                .hasMessageNotContaining("secret");
    }

    private static DvtException lost() {
        return new DvtException(ErrorCode.CONNECTION_LOST, "lost", "try again");
    }

    /** The real bucket, for a test to put a fault in front of. */
    private class Relay implements Bucket {
        private final Bucket real = minio.open();

        @Override
        public String location() {
            return real.location();
        }

        @Override
        public void put(String key, byte[] content) {
            real.put(key, content);
        }

        @Override
        public boolean putIf(String key, byte[] content, String version) {
            return real.putIf(key, content, version);
        }

        @Override
        public Optional<Entry> find(String key) {
            return real.find(key);
        }

        @Override
        public Optional<byte[]> read(Entry object, long offset, int length) {
            return real.read(object, offset, length);
        }

        @Override
        public boolean uploadIf(String key, Path file, String version, String digest) {
            return real.uploadIf(key, file, version, digest);
        }

        @Override
        public void deleteIfUnchanged(Entry object) {
            real.deleteIfUnchanged(object);
        }

        @Override
        public Optional<byte[]> get(String key) {
            return real.get(key);
        }

        @Override
        public void upload(String key, Path file) {
            real.upload(key, file);
        }

        @Override
        public boolean download(String key, Path file) {
            downloads.incrementAndGet();
            return real.download(key, file);
        }

        @Override
        public Page list(String prefix, Depth depth, String page) {
            return real.list(prefix, depth, page);
        }

        @Override
        public void delete(List<String> keys) {
            real.delete(keys);
        }
    }
}
