package dev.dvt.connectors.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.Stores;
import dev.dvt.federation.store.Store;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FolderStoreTest extends StoreContract {
    @Override
    Store open() {
        return Stores.open(folder.toString(), folder.resolve("unused"), Map.of());
    }

    @Override
    List<String> stored() {
        return localFiles();
    }

    @Test
    void dropsOnlyTheAttemptsThatStoppedBeforeTheGivenTime() throws Exception {
        Store store = open();
        store.once("run/done", String.class, _ -> "kept");
        Path dead = Files.createDirectories(folder.resolve("run/steps/.dead-1"));
        Path live = Files.createDirectories(folder.resolve("run/steps/.live-2"));
        Files.setLastModifiedTime(dead, FileTime.from(Instant.EPOCH));

        store.deleteUnfinished("run", Instant.ofEpochSecond(60));

        assertThat(dead).doesNotExist();
        assertThat(live).exists();
        assertThat(store.mark("run/done", String.class)).contains("kept");
    }

    @Test
    void opensWithoutAnyCloudSdk() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.contains("awssdk")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(loader.getResource("software/amazon/awssdk/services/s3/S3Client.class"))
                    .isNull();
            Object store = loader.loadClass(Stores.class.getName())
                    .getMethod("open", String.class, Path.class, Map.class)
                    .invoke(null, folder.toString(), folder, Map.of());
            assertThat(store.getClass().getSimpleName()).isEqualTo("FolderStore");
        }
    }
}
