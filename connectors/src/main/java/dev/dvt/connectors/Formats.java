package dev.dvt.connectors;

import dev.dvt.connectors.arrow.ArrowCopier;
import dev.dvt.connectors.avro.AvroCopier;
import dev.dvt.connectors.csv.CellFormat;
import dev.dvt.connectors.csv.CsvFormat;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.connectors.files.CopiedFormat;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.json.JsonReader;
import dev.dvt.connectors.parquet.ParquetFormat;
import dev.dvt.connectors.xlsx.XlsxReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The list of file formats, for folders and seeds alike. A format loads its library when it first opens a file. */
public final class Formats {
    private Formats() {}

    /** The function finds what the files' holder keeps of a CSV file that DVT wrote. The caller closes each format. */
    public static List<FileFormat> all(CsvSettings settings, Function<Path, Optional<Provenance>> provenances) {
        return List.of(
                new ParquetFormat(),
                new CsvFormat(settings, provenances),
                CsvFormat.tsv(settings),
                new CellFormat("json", JsonReader::new, settings),
                new CellFormat("jsonl", JsonReader::new, settings),
                new CellFormat("ndjson", JsonReader::new, settings),
                new CellFormat("xlsx", XlsxReader::new, settings),
                new CopiedFormat("avro", AvroCopier::new),
                new CopiedFormat("arrow", ArrowCopier::new),
                new CopiedFormat("ipc", ArrowCopier::new),
                new CopiedFormat("feather", ArrowCopier::new));
    }
}
