package dev.dvt.connectors.seeds;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeedFilesTest extends SeedFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    1 -2147483648 2147483647     | INTEGER        | 1 -2147483648 2147483647
    1 2147483648                 | BIGINT         | 1 2147483648
    1.0 2.00                     | INTEGER        | 1 2
    9223372036854775808          | DECIMAL(38,0)  | 9223372036854775808
    2.50 0.1 7                   | DOUBLE         | 2.5 0.1 7.0
    0.5 9007199254740993         | DECIMAL(38,1)  | 0.5 9007199254740993.0
    0.1234567890123456789        | DECIMAL(38,19) | 0.1234567890123456789
    98100 00720                  | VARCHAR        | 98100 00720
    True false                   | BOOLEAN        | true false
    2024-01-31                   | DATE           | 2024-01-31
    2024-01-31 2024-02-01T10:00  | TIMESTAMP      | 2024-01-31_00:00:00 2024-02-01_10:00:00
    01/02/2024                   | VARCHAR        | 01/02/2024
    31/01/2024                   | VARCHAR        | 31/01/2024
    10:30:00                     | VARCHAR        | 10:30:00
    NA null SUN                  | VARCHAR        | NA null SUN
    """)
    void takesDbtsTypeWhereThatChangesNoValue(String cells, String type, String values) throws IOException {
        SourceTable table = open(write("sample.csv", "cell\n" + cells.replace(' ', '\n') + "\n"));
        assertThat(columns(table)).containsExactly("cell " + type);
        assertThat(read(table)).map(value -> value.replace(' ', '_')).containsExactly(values.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    007                       | VARCHAR(3)    | 007
    0070                      | VARCHAR(3)    |
    1.50                      | VARCHAR       | 1.50
    007                       | INTEGER       | 7
    +1200e-2                  | INTEGER       | 12
    1.5                       | INTEGER       |
    0x10                      | INTEGER       |
    2147483648                | INTEGER       |
    1.200                     | DECIMAL(3,1)  | 1.2
    1.25                      | DECIMAL(3,1)  |
    100                       | DECIMAL(3,1)  |
    "1,234.5"                 | DECIMAL(6,1)  | 1234.5
    "1,234"                   | INTEGER       |
    -01.5e-3                  | NUMERIC       | -0.0015
    01.50                     | NUMERIC       | 1.50
    1e40                      | NUMERIC(41,1) |
    1e39                      | NUMERIC(41,1) | 1000000000000000000000000000000000000000
    0.10000000000000001       | DOUBLE        | 0.1
    9007199254740993          | DOUBLE        |
    1e-400                    | DOUBLE        |
    1.10                      | FLOAT         | 1.1
    16777217                  | FLOAT         |
    yes                       | BOOLEAN       | true
    2                         | BOOLEAN       |
    31.01.2024                | DATE          | 2024-01-31
    2024-01-31 00:00:00       | DATE          | 2024-01-31
    2024-01-31 10:00:00       | DATE          |
    01/02/24                  | DATE          |
    01/02/2024                | DATE          |
    2024-01-31T10:00:00Z      | TIMESTAMP     | 2024-01-31 10:00:00
    2024-01-31 10:00:00+02    | TIMESTAMP     |
    2024-01-31 10:00:00+02    | TIMESTAMPTZ   | 2024-01-31 08:00:00+00
    2024-01-31 10:00:00.5     | TIMESTAMP(0)  |
    10:30                     | TIME          | 10:30:00
    10:30:00.1234567          | TIME          |
    "{1,2}"                   | INTEGER[]     | [1, 2]
    "[1,2.5]"                 | INTEGER[]     |
    \\x41ff                   | BLOB          | A\\xFF
    {open                     | JSON          |
    ""                        | INTEGER       |
    """)
    void aDeclaredTypeHoldsTheCellExactlyOrIsRefused(String cell, String type, @Nullable String value)
            throws IOException {
        Path file = write("sample.csv", "id,The Cell\n1," + cell + "\n2,\n");
        Map<String, String> types = Map.of("The Cell", type);
        if (value == null) {
            assertThatThrownBy(() -> read(open(file, types))).isInstanceOfSatisfying(DvtException.class, refusal -> {
                assertThat(refusal.getMessage()).containsPattern("column (the_cell|The Cell)");
                assertThat(refusal.hint()).contains("column_types");
            });
        } else {
            assertThat(read(open(file, types))).containsExactly("1|" + value, "2|NULL");
        }
    }

    @Test
    void convertsTheValuesOfATypedFile() {
        Path file = seeds.resolve("sample.PARQUET");
        execute("COPY (SELECT 1.25 AS \"Unit Price\", 7 AS code, [1, 2] AS tags) TO " + Duck.literal(file.toString())
                + " (FORMAT parquet)");
        SourceTable table = open(file, Map.of("unit_price", "DOUBLE", "code", "VARCHAR(3)", "tags", "JSON"));
        assertThat(table.columns().get(1))
                .isEqualTo(new Column("code", DataType.sized(Kind.TEXT, 3), new Column.Origin("test", "VARCHAR(3)")));
        assertThat(read(table)).containsExactly("1.25|7|[1,2]");
        assertFails(
                ErrorCode.UNREADABLE_VALUE,
                () -> read(open(file, Map.of("unit_price", "DECIMAL(3,1)"))),
                "unit_price",
                "1.25");
    }

    @ParameterizedTest
    @CsvSource({
        "Item Code,item_code",
        "itemCode,item_code",
        "HTTPServer,http_server",
        "userIDs,user_ids",
        "Price ($),price",
        "_loaded__at,_loaded__at",
        "Größe-2,größe_2",
        "Q1Sales,q1_sales",
        "B2B,b2b",
        "'#','#'"
    })
    void writesNamesInSnakeCase(String name, String snake) {
        assertThat(SeedColumns.cased(name, Seed.Casing.SNAKE)).isEqualTo(snake);
    }

    @Test
    void refusesNamesThatCollideOrAreMissing() throws IOException {
        Path file = write("sample.csv", "Item Code,item_code\n1,2\n");
        assertFails(ErrorCode.AMBIGUOUS_SOURCE, () -> open(file), "'Item Code' and 'item_code'");
        assertThat(columns(open(file, new Seed("sample.csv", null, Seed.Casing.UPPER, Map.of()))))
                .containsExactly("ITEM CODE INTEGER", "ITEM_CODE INTEGER");
        assertFails(ErrorCode.AMBIGUOUS_SOURCE, () -> open(write("twice.csv", "a,A\n1,2\n")), "'a' and 'A'");
        assertFails(
                ErrorCode.INVALID_CONFIG, () -> open(write("one.csv", "a\n1\n"), Map.of("b", "INTEGER")), "lacks: b");
    }

    @Test
    void readsASpreadsheetsExportAsTheCleanFile() throws IOException {
        Path file = write(
                "sample.csv",
                "\uFEFFSales;;\r\n\r\nQty;Price;Sold\r\n1.000;1.234,5;31.01.2024\r\n;;\r\n2;0,25;01.02.2024\r\n");
        assertThat(read(open(file))).containsExactly("1000|1234.5|2024-01-31", "2|0.25|2024-02-01");
        assertThat(read(open(file, Map.of("price", "DECIMAL(6,2)", "sold", "VARCHAR"))))
                .containsExactly("1000|1234.50|31.01.2024", "2|0.25|01.02.2024");
    }

    @Test
    void neverGuessesADate() throws IOException {
        assertThat(read(open(write("commas.csv", "id,sold\n1,01/02/2024\n")))).containsExactly("1|01/02/2024");
        assertThat(notes()).contains("sold", "day or month");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> open(write("semicolons.csv", "id;sold\n1;01.02.2024\n")),
                "sold",
                "day or month");
    }

    @Test
    void aDelimiterOrTheExtensionSettlesTheSeparator() throws IOException {
        Path file = write("sample.csv", "a;b,c\n1;x,y\n");
        assertThat(read(open(file, new Seed("sample.csv", ";", Seed.Casing.SNAKE, Map.of()))))
                .containsExactly("1|x,y");
        assertFails(
                ErrorCode.INVALID_CONFIG,
                () -> open(file, new Seed("sample.csv", "::", Seed.Casing.SNAKE, Map.of())),
                "::");
        assertThat(read(open(write("hash.csv", "a#b\n1#x\n"), new Seed("hash.csv", "#", Seed.Casing.SNAKE, Map.of()))))
                .containsExactly("1|x");
        assertThat(read(open(write("sample.tsv", "a\tb,c\n1\tx,y\n")))).containsExactly("1|x,y");
    }
}
