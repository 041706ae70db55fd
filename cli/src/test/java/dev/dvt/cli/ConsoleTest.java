package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.activities.RunEvent;
import dev.dvt.project.Node;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsoleTest {
    private static final Node MODEL =
            new Node("model.p.m", "m", "model", "f_table", "models/m.sql", "sql f_table model s.m", true, List.of());

    private static String report(boolean terminal, RunEvent... events) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RunReport report = new RunReport(
                Console.plain(new Shell(Path.of(""), Map.of(), new PrintStream(bytes, true, UTF_8), terminal)));
        report.accept(new RunEvent.Selected("Found 1 model", List.of(MODEL), 1, "dev"));
        bytes.reset();
        Arrays.stream(events).forEach(report);
        return bytes.toString(UTF_8);
    }

    @Test
    void aTerminalShowsRowsAndRateUntilTheStepEnds() {
        String output = report(
                true,
                new RunEvent.Progress(MODEL.uniqueId(), "load", 3000, 2, false),
                new RunEvent.Progress(MODEL.uniqueId(), "load", 4000, 3, true));
        assertThat(output).isEqualTo("  2s m: load, 3,000 rows, 1,500 rows/s\n\r\033[1A\033[J");
    }

    @Test
    void aPipeGetsNoLiveLines() {
        assertThat(report(false, new RunEvent.Progress(MODEL.uniqueId(), "load", 3000, 2, false)))
                .isEmpty();
    }

    @Test
    void aModelThatStartsAgainIsAnnouncedOnce() {
        RunEvent started = new RunEvent.ModelStarted(MODEL.uniqueId());
        assertThat(report(false, started, started))
                .containsOnlyOnce("1 of 1 START sql f_table model s.m ....")
                .endsWith(" [RUN]\n");
    }
}
