package dev.dvt.connectors.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectCacheTest {
    @TempDir
    private Path cache;

    private Path copy(String version, Duration idle) throws IOException {
        Path folder = Files.createDirectories(cache.resolve(version));
        Files.write(folder.resolve("whole"), new byte[10]);
        return Files.setLastModifiedTime(folder, FileTime.from(Instant.now().minus(idle)));
    }

    @Test
    void keepsWhatIsInUseOrRecentAndWithinTheBudget() throws IOException {
        Path inUse = copy("a/2", Duration.ZERO);
        Path outdated = copy("a/1", Duration.ofDays(2));
        Path recent = copy("b/1", Duration.ofHours(1));
        copy("c/1", Duration.ofDays(8));

        ObjectCache.trim(cache, 100, Instant.now());
        assertThat(LocalFiles.children(cache)).hasSize(2);
        assertThat(outdated).exists();
        ObjectCache.dropOutdated(cache.resolve("a"));
        assertThat(outdated).doesNotExist();
        assertThat(recent).exists();
        ObjectCache.trim(cache, 0, Instant.now().minus(Duration.ofHours(2)));
        assertThat(recent).exists();
        ObjectCache.trim(cache, 0, Instant.now());
        assertThat(recent).doesNotExist();
        assertThat(inUse).exists();
    }
}
