package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs commands in the test's own JVM, with no terminal, which saves a start for each. */
record InProcess(Path directory) {
    DvtProcess.Result run(String... arguments) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.remove("DBT_PROFILES_DIR");
        int exitCode = Main.run(
                List.of(arguments), new Shell(directory, environment, new PrintStream(bytes, true, UTF_8), false));
        return new DvtProcess.Result(exitCode, bytes.toString(UTF_8));
    }

    /** The output of a command that must end with the code. */
    String expect(int exitCode, String... arguments) {
        DvtProcess.Result result = run(arguments);
        assertThat(result.exitCode()).as(result.output()).isEqualTo(exitCode);
        return result.output();
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        Files.writeString(directory.resolve(file), text);
    }

    String read(String file) throws IOException {
        return Files.readString(directory.resolve(file));
    }
}
