package dev.dvt.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Generates docs/errors.md, and fails if that changed it. */
class ErrorPageTest {
    private static final Path PAGE = Path.of("../docs/errors.md");

    private static final String INTRODUCTION = """
            # Error codes

            An error names its code, the model and its file, the cause with the offending value, and a fix. Stack traces go to
            `logs/dvt.log`. Only transient errors are retried: up to eight attempts over about a minute, of the failed step alone.

            This page is generated from `ErrorCode.java` by `ErrorPageTest`.

            | Code | Fault | Meaning |
            |---|---|---|
            """;

    @Test
    void thePageListsEveryCode() throws IOException {
        String generated = Arrays.stream(ErrorCode.values())
                .map(code -> "| " + code.id() + " | " + code.blame().name().toLowerCase(Locale.ROOT) + " | "
                        + code.meaning() + " |\n")
                .sorted()
                .collect(joining("", INTRODUCTION, ""));
        String committed = Files.readString(PAGE);
        Files.writeString(PAGE, generated);
        assertThat(committed)
                .as("docs/errors.md, which has now been generated again")
                .isEqualTo(generated);
    }

    @Test
    void noNumberIsUsedTwice() {
        assertThat(ErrorCode.values()).extracting(ErrorCode::id).doesNotHaveDuplicates();
    }
}
