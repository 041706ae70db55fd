package dev.dvt.federation.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RememberingStoreTest {
    @Test
    void storesEachMarkAndGivesItBackUntilItsKeyOrOneAboveIsDeleted(@TempDir Path folder) {
        Store store = new RememberingStore(new FolderStore(folder));
        List<String> keys = List.of("run/a", "run/b/extract", "run/b-2", "run/b0");
        for (String key : keys) {
            String mark = store.once(key, String.class, _ -> "of " + key);
            assertThat(store.mark(key, String.class)).containsSame(mark);
            assertThat(new FolderStore(folder).mark(key, String.class)).contains(mark);
        }

        store.delete("run/a");
        store.delete("run/b");

        assertThat(keys)
                .map(key -> store.once(key, String.class, _ -> "again"))
                .containsExactly("again", "again", "of run/b-2", "of run/b0");
    }
}
