package dev.dvt.connectors.xlsx;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.seeds.SeedFixture;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XlsxReaderTest extends SeedFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
    0    | s='1'><v>45183</v>                | DATE      | 2023-09-14
    1    | s='1'><v>43721</v>                | DATE      | 2023-09-14
    true | s='1'><v>43721</v>                | DATE      | 2023-09-14
    0    | s='1'><v>45183.697916666664</v>   | TIMESTAMP | 2023-09-14 16:45:00
    0    | s='2'><v>720</v>                  | VARCHAR   | 00720
    0    | s='3'><v>0.5</v>                  | TIME      | 12:00:00
    0    | ><v>0.10000000000000001</v>       | DOUBLE    | 0.1
    0    | ><v>9007199254740993</v>          | BIGINT    | 9007199254740993
    0    | ><f>1+1</f><v>2</v>               | INTEGER   | 2
    0    | t='b'><v>1</v>                    | BOOLEAN   | true
    0    | t='e'><f>1/0</f><v>#DIV/0!</v>    | VARCHAR   | #DIV/0!
    0    | t='inlineStr'><is><t>1.10</t></is> | VARCHAR  | 1.10
    """)
    void keepsEachValue(String from1904, String cell, String type, String value) throws IOException {
        SourceTable table = open(workbook(
                from1904, "<row r='1'>" + text("A1", "Cell") + "</row><row r='2'><c r='A2' " + cell + "</c></row>"));
        assertThat(columns(table)).containsExactly("cell " + type);
        assertThat(read(table)).containsExactly(value);
    }

    @Test
    void findsTheTableBelowATitle() throws IOException {
        SourceTable table = open(workbook(
                "0",
                "<row r='1'>" + text("A1", "Sales") + "</row><row r='2'>" + text("A2", "Id") + text("B2", "Town")
                        + "</row><row r='3'><c r='A3'><v>1</v></c></row><row r='4'><c r='A4' s='1'/></row><row r='6'>"
                        + text("B6", "north") + "</row>"));
        assertThat(columns(table)).containsExactly("id INTEGER", "town VARCHAR");
        assertThat(read(table)).containsExactly("1|NULL", "NULL|north");
    }

    @Test
    void namesWhatItCannotRead() {
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(workbook("0", "")), "empty");
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(write("text.xlsx", "a,b")), "xlsx");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> open(workbook("0", "<row r='1'><c r='A1'><f>1+1</f><v/></c></row>")),
                "A1");
    }

    private static String text(String address, String text) {
        return "<c r='" + address + "' t='inlineStr'><is><t>" + text + "</t></is></c>";
    }

    private Path workbook(String from1904, String rows) throws IOException {
        String types = "application/vnd.openxmlformats-officedocument.spreadsheetml.";
        String relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        Map<String, String> parts = Map.of(
                "[Content_Types].xml",
                        "<Types><Override PartName='/xl/workbook.xml' ContentType='" + types
                                + "sheet.main+xml'/><Override PartName='/xl/styles.xml' ContentType='" + types
                                + "styles+xml'/></Types>",
                "xl/workbook.xml",
                        "<workbook xmlns:r='" + relations + "'><workbookPr date1904='" + from1904
                                + "'/><sheets><sheet name='One' sheetId='1' r:id='a'/></sheets></workbook>",
                "xl/_rels/workbook.xml.rels",
                        "<Relationships><Relationship Id='a' Type='" + relations
                                + "/worksheet' Target='worksheets/sheet1.xml'/></Relationships>",
                "xl/styles.xml",
                        "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='00000'/><numFmt numFmtId='165' formatCode='hh:mm'/></numFmts><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='164'/><xf numFmtId='165'/></cellXfs></styleSheet>",
                "xl/worksheets/sheet1.xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>");
        Path file = Files.createTempFile(seeds, "sample", ".xlsx");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (Map.Entry<String, String> part : parts.entrySet()) {
                zip.putNextEntry(new ZipEntry(part.getKey()));
                zip.write(part.getValue().getBytes(UTF_8));
            }
        }
        return file;
    }
}
