package dev.dvt.connectors.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dvt.connectors.testing.LocalServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One Python process with pyarrow, deltalake and pyiceberg, which starts when first used and ends with the JVM. */
public final class TestingPython {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LOOP = """
            import contextlib, io, json, os, sys, traceback
            for line in sys.stdin:
                code, names = json.loads(line)
                printed, failure = io.StringIO(), ""
                try:
                    with contextlib.redirect_stdout(printed):
                        exec(code, names)
                except BaseException:
                    failure = traceback.format_exc()
                print(json.dumps([printed.getvalue(), failure]), flush=True)
            os._exit(0)
            """;

    private static Process process;

    private TestingPython() {}

    /** Runs the code with the variables, and gives the lines that it prints. */
    public static synchronized List<String> run(Map<String, ?> variables, String code) {
        try {
            if (process == null) {
                Path python = LocalServer.installed("table-formats/bin/python");
                assumeTrue(Files.isExecutable(python), "./run-tests installs " + python);
                process = new ProcessBuilder(python.toString(), "-c", LOOP)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
            }
            process.outputWriter(UTF_8)
                    .append(JSON.writeValueAsString(List.of(code, variables)))
                    .append('\n')
                    .flush();
            String[] answer = JSON.readValue(process.inputReader(UTF_8).readLine(), String[].class);
            assertThat(answer[1]).as("Python's failure").isEmpty();
            return answer[0].lines().toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
