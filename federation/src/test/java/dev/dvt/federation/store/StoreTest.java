package dev.dvt.federation.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    @TempDir
    Path folder;

    @Test
    void onlyDeadRunsOlderThanSevenDaysAreSwept() {
        Store store = new FolderStore(folder);
        Instant now = Instant.parse("2024-03-09T00:00:00Z");
        Instant old = now.minus(Duration.ofDays(8));
        String live = RunFolder.newId(old);
        String recent = RunFolder.newId(now.minus(Duration.ofDays(6)));
        String current = RunFolder.newId(now);
        new RunFolder(store, RunFolder.newId(old), old).close();
        new RunFolder(store, recent, old).close();
        try (RunFolder _ = new RunFolder(store, live, old);
                RunFolder _ = new RunFolder(store, current, now)) {
            assertThat(store.list("runs"))
                    .containsExactly(RunFolder.key(live), RunFolder.key(recent), RunFolder.key(current));
        }
    }
}
