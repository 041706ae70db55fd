package dev.dvt.connectors.xlsx;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.csv.Cell;
import dev.dvt.connectors.csv.CellReader;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.connector.Step;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/** Reads the first visible sheet of a workbook. A formula gives the result that was saved with it. */
public final class XlsxReader implements CellReader.Grid {
    /** How a workbook writes a character that XML cannot hold. */
    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

    @Override
    public void read(Path file, long maxRows, Step step, Sink rows) {
        try (ReadableWorkbook workbook = new ReadableWorkbook(file.toFile(), new ReadingOptions(true, false))) {
            NumberCells numbers = new NumberCells(countsFrom1904(file));
            List<Sheet> sheets = workbook.getSheets()
                    .filter(sheet -> sheet.getVisibility() == SheetVisibility.VISIBLE)
                    .toList();
            String note = "Only the first sheet of " + file.getFileName() + " is read: "
                    + sheets.getFirst().getName();
            if (sheets.size() > 1 && !step.notes().contains(note)) {
                step.note(note);
            }
            try (Stream<Row> sheet = sheets.getFirst().openStream()) {
                Iterator<Row> next = sheet.iterator();
                for (long count = 0; count < maxRows && next.hasNext(); ) {
                    step.throwIfCancelled();
                    Row row = next.next();
                    List<@Nullable Cell> cells = new ArrayList<>();
                    row.forEach(cell -> cells.add(cell == null ? null : cell(file, cell, numbers)));
                    if (cells.stream()
                            .anyMatch(cell -> cell != null && !cell.text().isBlank())) {
                        rows.add(row.getRowNum(), cells);
                        count++;
                    }
                }
            }
        } catch (IOException | XMLStreamException | RuntimeException failure) {
            throw FileErrors.damaged(file, "xlsx", failure);
        }
    }

    private static @Nullable Cell cell(Path file, org.dhatim.fastexcel.reader.Cell cell, NumberCells numbers) {
        Object value = cell.getValue();
        if (cell.getType() == CellType.ERROR) {
            return new Cell(Cell.Sort.TEXT, requireNonNullElse(cell.getRawValue(), "#N/A"));
        }
        if (value == null && cell.getType() == CellType.FORMULA) {
            throw FileErrors.malformed(
                    file,
                    "a formula was saved without its result: cell " + cell.getAddress(),
                    "open the workbook in a spreadsheet program and save it");
        }
        return switch (value) {
            case null -> null;
            case BigDecimal number -> numbers.cell(number, cell.getDataFormatId(), cell.getDataFormatString());
            case Boolean truth -> new Cell(Cell.Sort.BOOLEAN, truth.toString());
            default ->
                value.toString().isEmpty()
                        ? null
                        : new Cell(
                                Cell.Sort.TEXT,
                                ESCAPE.matcher(value.toString())
                                        .replaceAll(code -> Matcher.quoteReplacement(
                                                Character.toString(Integer.parseInt(code.group(1), 16)))));
        };
    }

    /** The flag is an XML boolean, of which the library takes only the spelling "true". */
    private static boolean countsFrom1904(Path file) throws IOException, XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        try (ZipFile zip = new ZipFile(file.toFile())) {
            ZipEntry part = zip.stream()
                    .filter(entry -> entry.getName().matches("(?i)(.*/)?workbook\\d*\\.xml"))
                    .findFirst()
                    .orElseThrow(() -> new IOException("there is no workbook.xml"));
            XMLStreamReader xml = factory.createXMLStreamReader(zip.getInputStream(part));
            while (xml.hasNext()) {
                if (xml.next() == XMLStreamReader.START_ELEMENT
                        && xml.getLocalName().equals("workbookPr")) {
                    String flag = xml.getAttributeValue(null, "date1904");
                    return "true".equals(flag) || "1".equals(flag);
                }
            }
            return false;
        }
    }
}
