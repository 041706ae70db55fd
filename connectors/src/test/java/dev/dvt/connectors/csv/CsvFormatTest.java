package dev.dvt.connectors.csv;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.dvt.connectors.folder.FolderFixture;
import dev.dvt.connectors.folder.TestingFolder;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvFormatTest extends FolderFixture {
    private static final String CLEAN = "id,town,price,sold\n1,north,1234.5,2024-01-31\n2,,-0.25,2024-02-03\n";

    static Stream<Arguments> cells() {
        return Stream.of(
                arguments("1 -9223372036854775808", "BIGINT", "1 -9223372036854775808"),
                arguments("9223372036854775808", "DECIMAL(38,0)", "9223372036854775808"),
                arguments("9".repeat(39), "VARCHAR", "9".repeat(39)),
                arguments("98100 00720 \"04410\"", "VARCHAR", "98100 00720 04410"),
                arguments("+4912345", "VARCHAR", "+4912345"),
                arguments("0.1234567890123456789 7", "DECIMAL(38,19)", "0.1234567890123456789 7.0000000000000000000"),
                arguments("1.2e3 7e0", "BIGINT", "1200 7"),
                arguments("12E3 7", "VARCHAR", "12E3 7"),
                arguments("1.5e300 NaN -inf", "DOUBLE", "1.5e+300 nan -inf"),
                arguments("9007199254740993 NaN", "VARCHAR", "9007199254740993 NaN"),
                arguments("\"1,234.5\" 6", "DECIMAL(18,1)", "1234.5 6.0"),
                arguments("\"100,200\" 6", "VARCHAR", "100,200 6"),
                arguments("192.168.100.200", "VARCHAR", "192.168.100.200"),
                arguments("TRUE false", "BOOLEAN", "true false"),
                arguments("NA null \"\" SUN", "VARCHAR", "NA null  SUN"),
                arguments("2024-02-30", "VARCHAR", "2024-02-30"),
                arguments("31/01/2024 01/02/2024", "DATE", "2024-01-31 2024-02-01"),
                arguments("1/31/2024 1/2/2024", "DATE", "2024-01-31 2024-01-02"),
                arguments("2024/01/02 3-Feb-2024", "DATE", "2024-01-02 2024-02-03"),
                arguments("01/02/24", "VARCHAR", "01/02/24"),
                arguments("23:59:59.5", "TIME", "23:59:59.5"),
                arguments("2024-01-02T03:04Z 2024-01-02", "VARCHAR", "2024-01-02T03:04Z 2024-01-02"));
    }

    @ParameterizedTest
    @MethodSource("cells")
    void choosesATypeThatChangesNoValue(String cells, String type, String values) throws IOException {
        folder.write("sample.csv", "cell\n" + cells.replace(' ', '\n') + "\n");
        assertThat(folder.columns("sample")).containsExactly("cell " + type);
        assertThat(folder.read("sample")).containsExactlyInAnyOrder(values.split(" "));
    }

    @Test
    void keepsEveryDigitAndZoneOfATimestamp() throws IOException {
        folder.write(
                "sample.csv",
                "a,b,c,d\n2024-01-02 03:04:05.123456789,2024-01-02 03:04:05 +0530,1/31/2024 12:05 AM,2024-01-02T03:04:05.1234560Z\n");
        assertThat(folder.read("sample"))
                .containsExactly(
                        "2024-01-02 03:04:05.123456789|2024-01-01 21:34:05+00|2024-01-31 00:05:00|2024-01-02 03:04:05.123456+00");
    }

    static Stream<String> savedOtherwise() {
        return Stream.of(
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.replaceFirst("\n", "\r\n").strip(),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(",", ", "),
                CLEAN.replace("\n", ",\n"),
                CLEAN.replace("\n2", "\n\n  \n2") + ",,,\n\n",
                "Sales report,,,\n" + CLEAN,
                "Sales report\n\n" + CLEAN,
                "Sales report\n" + CLEAN.replace(',', ';'),
                "# Exported today, at noon\n" + CLEAN,
                "sep=;\n" + CLEAN.replace(',', ';'),
                "id;town;price;sold\n1;north;1.234,5;31.01.2024\n2;;-0,25;03.02.2024\n");
    }

    @ParameterizedTest
    @MethodSource("savedOtherwise")
    void readsAFileAsPeopleSaveIt(String text) throws IOException {
        folder.write("sample.csv", text);
        assertThat(folder.columns("sample"))
                .containsExactly("id BIGINT", "town VARCHAR", "price DECIMAL(18,2)", "sold DATE");
        assertThat(folder.read("sample")).containsExactly("1|north|1234.50|2024-01-31", "2|NULL|-0.25|2024-02-03");
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments("sold\n01/02/2024\n", "line 2 of sample.csv has '01/02/2024'"),
                arguments("id;price\n1;1.234\n", "decimals or thousands"),
                arguments("a;b,c\n1;2,3\n", "may be separated by"),
                arguments("a,b\n1,2\n3\n", "line 3 has 1"),
                arguments("name\nSmith, Ann\nDoe, Jo\n", "line 2 has 2"),
                arguments("a,b\n1,\"open\n2,x\n", "quotes"),
                arguments("Shop,,Sums,\nid,town,net,gross\n1,north,2,3\n", "both look like its header"),
                arguments("", "no header"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void namesWhatItCannotDecide(String text, String cause) throws IOException {
        folder.write("sample.csv", text);
        assertFails(ErrorCode.MALFORMED_FILE, () -> folder.read("sample"), cause);
    }

    @Test
    void refusesOtherEncodings() throws IOException {
        for (Charset encoding :
                List.of(StandardCharsets.ISO_8859_1, StandardCharsets.UTF_16, StandardCharsets.UTF_16LE)) {
            String town = encoding.equals(StandardCharsets.UTF_16LE) ? "Bonn" : "Köln";
            Files.write(folder.file("sample.csv"), ("town\n" + town + "\n").getBytes(encoding));
            assertFails(ErrorCode.MALFORMED_FILE, () -> folder.read("sample"), "UTF-8");
        }
    }

    @Test
    void theOutputSettlesWhatAFileLeavesOpen() throws IOException {
        folder.write("sample.csv", "sold;price\n01/02/2024;1.234\n");
        try (TestingFolder told = new TestingFolder(project, Map.of("date_order", "dmy", "decimal_mark", ","))) {
            assertThat(told.read("sample")).containsExactly("2024-02-01|1234");
        }
    }

    @Test
    void theLastLineCountsAsMuchAsTheFirst() throws IOException {
        folder.write(
                "late.csv",
                "n,stamp,remark\n" + "1,2023-04-01,plain\n".repeat(25_000)
                        + "3.25,2023-04-02 16:45:00,\"salt, \"\"pepper\"\"\"\n");
        assertThat(folder.read("late")).hasSize(25_001).endsWith("3.25|2023-04-02 16:45:00|salt, \"pepper\"");
    }

    @Test
    void aSeparatorThatTheHeaderLacksIsText() throws IOException {
        folder.write("sample.csv", "remark\nplain\n\nsalt;pepper\n5\" disk\n\n");
        assertThat(folder.read("sample")).containsExactly("5\" disk", "plain", "salt;pepper", "NULL");
    }

    @Test
    void allFilesOfATableDecideItsTypes() throws IOException {
        folder.write("parts/a.csv", "code,sold,late\n1.5,01/02/2024,\n2.25,01/02/2024,\n");
        folder.write("parts/b.csv", "Sold;code;late\n31/01/2024;007;4\n");
        assertThat(folder.read("parts"))
                .containsExactly("007|2024-01-31|4", "1.5|2024-02-01|NULL", "2.25|2024-02-01|NULL");
    }

    @Test
    void namesEveryColumnOnce() throws IOException {
        folder.write("sample.csv", ",a,A,a_1\n1,2,3,4\n");
        assertThat(folder.columns("sample")).containsExactly("column0 BIGINT", "a BIGINT", "A_2 BIGINT", "a_1 BIGINT");
    }

    @Test
    void saysWhyNumbersBecameText() throws IOException {
        folder.write("sample.csv", "n,price\n1,n/a\n2,4\nTotal,4\n");
        Step step = new Step();
        folder.bench().connector().table(folder.bench().address("sample"), step);
        assertThat(String.join("\n", step.notes())).contains("line 2 of sample.csv has 'n/a'", "row of totals");
    }

    @Test
    void noticesAnEditOfTheSameSize() throws IOException {
        folder.write("sample.csv", "n\n100\n");
        SourceTable before = folder.bench().table("sample");
        folder.write("edited", "n\n1.5\n");
        Files.move(folder.file("edited"), folder.file("sample.csv"), StandardCopyOption.REPLACE_EXISTING);
        Scan scan = new Scan(List.of("n"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
        assertFails(ErrorCode.SOURCE_CHANGED, () -> before.read(scan, new Step()), "n");
        assertThat(folder.read("sample")).containsExactly("1.5");
    }

    @Test
    void anyQuotedTextReadsBackUnderEitherLineEnd() throws IOException {
        Random random = new Random(7);
        String letters = "ab,;\"\n\r\t é\\#";
        for (int round = 0; round < 40; round++) {
            String lineEnd = random.nextBoolean() ? "\n" : "\r\n";
            StringBuilder text = new StringBuilder("id,body" + lineEnd);
            List<String> expected = new ArrayList<>();
            for (int id = 0; id < 10; id++) {
                String body = random.ints(random.nextInt(6), 0, letters.length())
                        .mapToObj(index -> letters.substring(index, index + 1))
                        .collect(joining());
                text.append(id + ",\"" + body.replace("\"", "\"\"") + "\"" + (round % 2 == 0 ? lineEnd : "\n"));
                expected.add(id + "|" + body);
            }
            folder.write("sample" + round + ".csv", text.toString());
            assertThat(folder.read("sample" + round)).isEqualTo(expected);
        }
    }
}
