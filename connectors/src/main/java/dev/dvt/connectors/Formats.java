package dev.dvt.connectors;

import dev.dvt.connectors.arrow.ArrowCopier;
import dev.dvt.connectors.arrow.IpcWriter;
import dev.dvt.connectors.avro.AvroCopier;
import dev.dvt.connectors.avro.AvroWriter;
import dev.dvt.connectors.bucket.TableFormat;
import dev.dvt.connectors.csv.CellFormat;
import dev.dvt.connectors.csv.CsvFormat;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.connectors.delta.DeltaFormat;
import dev.dvt.connectors.files.CompressedFormat;
import dev.dvt.connectors.files.CopiedFormat;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.StoredRows;
import dev.dvt.connectors.json.JsonFormat;
import dev.dvt.connectors.parquet.ParquetFormat;
import dev.dvt.connectors.xlsx.XlsxReader;
import dev.dvt.federation.duck.Duck;
import java.util.ArrayList;
import java.util.List;

/** The list of formats, for buckets and seeds alike. A format loads its library when it first opens a file. */
public final class Formats {
    private Formats() {}

    /** The caller closes each. */
    public static List<FileFormat> all(CsvSettings settings, Duck duck) {
        List<FileFormat> texts = List.of(
                new CsvFormat(settings),
                CsvFormat.tsv(settings),
                new JsonFormat("json", settings, duck),
                new JsonFormat("jsonl", settings, duck),
                new JsonFormat("ndjson", settings, duck));
        List<FileFormat> all = new ArrayList<>(List.of(new ParquetFormat()));
        all.addAll(texts);
        all.add(new CellFormat("xlsx", XlsxReader::new, settings));
        all.add(new CopiedFormat("avro", AvroCopier::new, new StoredRows(duck, AvroWriter::new)));
        for (String name : List.of("ipc", "arrow", "feather")) {
            all.add(new CopiedFormat(name, ArrowCopier::new, new StoredRows(duck, IpcWriter::new)));
        }
        for (CompressedFormat.Codec codec : CompressedFormat.Codec.values()) {
            texts.forEach(text -> all.add(new CompressedFormat(text, codec)));
        }
        return List.copyOf(all);
    }

    /** The formats that take over a table's folder. */
    public static List<TableFormat> tables() {
        return List.of(new DeltaFormat());
    }
}
