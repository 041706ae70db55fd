package dev.dvt.federation.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DvtExceptionTest {
    @Test
    void aStorageFailureGivesItsReasonInPlainWords() {
        Path file = Path.of("store/end");

        assertThat(DvtException.storage("write", file, new IOException("No space left on device")))
                .hasMessage("Cannot write store/end: No space left on device");
        assertThat(DvtException.storage("write", file, new AccessDeniedException("store")))
                .hasMessage("Cannot write store/end: permission denied on store");
    }
}
