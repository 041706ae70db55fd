package dev.dvt.connectors.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlainScanTest {
    private static final List<List<String>> KINDS = Stream.of(
                    "0 -7 12 2147483647 2147483648 -2147483648 -2147483649 9007199254740993 007",
                    "1.234 0.234 12.50 3.00 1234.567 1. -0.5 \"1.5\"",
                    "2024-01-31 2024-02-29 2023-02-29 1600-01-01 2024-01-31T10:00:00 2024-01-31T24:00:00 2024-01-31T10:00:00.5Z",
                    "true FALSE tru \"\"",
                    "plain \"a,\"\"b\"\"\" \"two\nlines\" größer")
            .map(cells -> List.of(cells.split(" ")))
            .toList();

    @TempDir
    Path folder;

    @Test
    void learnsWhatTheRecordParserLearns() throws IOException {
        Random random = new Random(11);
        for (int round = 0; round < 200; round++) {
            String lineEnd = random.nextBoolean() ? "\n" : "\r\n";
            List<List<String>> columns = KINDS.stream()
                    .map(kind ->
                            random.ints(2, 0, kind.size()).mapToObj(kind::get).toList())
                    .toList();
            StringBuilder text = new StringBuilder("id,a,b,c,d,e");
            for (int row = round % 100 == 0 ? 12_000 : 8; row > 0; row--) {
                text.append(lineEnd).append(row);
                columns.forEach(cells ->
                        text.append(',').append(random.nextInt(9) == 0 ? "" : cells.get(random.nextInt(5) / 4)));
            }
            Path file = Files.writeString(folder.resolve("sample.csv"), text + (random.nextBoolean() ? lineEnd : ""));
            Layout layout = Layout.of(file, List.of(','), "");
            List<ColumnProfile> scanned =
                    Stream.generate(ColumnProfile::new).limit(6).toList();
            assertThat(new PlainScan(file, layout, scanned).run(new Step())).isPresent();
            assertThat(scanned)
                    .map(PlainScanTest::summary)
                    .isEqualTo(CsvProfiler.profileRecords(file, layout, new Step()).columns().stream()
                            .map(field -> summary(field.profile()))
                            .toList());
        }
    }

    private static String summary(ColumnProfile profile) {
        return profile.fitting().stream()
                        .map(extent -> extent.reading() + " " + extent.type() + extent.seedType())
                        .toList()
                + " " + profile.twofold() + profile.spoiler();
    }
}
