package dev.dvt.connectors.parquet;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Parquet files, with DVT's provenance among the key-value pairs of the footer. */
public final class ParquetFormat implements FileFormat {
    static final String PROVENANCE_KEY = "dvt.provenance";

    @Override
    public String name() {
        return "parquet";
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        Map<ParquetSchema, DataFile.Reader> readers = new HashMap<>();
        List<DataFile> opened = new ArrayList<>();
        try {
            List<ParquetSchema> schemas = ParquetSchema.of(files, session);
            for (int index = 0; index < files.size(); index++) {
                Path file = files.get(index);
                opened.add(new DataFile(
                        file, readers.computeIfAbsent(schemas.get(index), schema -> schema.reader(file, session))));
            }
            return opened;
        } catch (DvtException failure) {
            throw isDamage(failure)
                    ? new DvtException(
                            ErrorCode.MALFORMED_FILE,
                            failure.getMessage().lines().findFirst().orElseThrow(),
                            "replace the file with a whole Parquet file",
                            failure)
                    : failure;
        }
    }

    @Override
    public Optional<Provenance> provenance(Path file, DuckSession session) {
        String path = Duck.pathLiteral(file);
        // Tools such as pyarrow carry the record along into a file that they rewrite.
        String sql = "SELECT decode(value), num_rows FROM parquet_kv_metadata(" + path + "), parquet_file_metadata("
                + path + ") WHERE created_by LIKE 'DuckDB%' AND key = " + Duck.literal(PROVENANCE_KEY);
        try {
            return session
                    .query("read " + file, sql, row -> {
                        long rows = row.getLong(2);
                        return Provenance.parse(row.getString(1)).map(provenance -> provenance.withRows(rows));
                    })
                    .stream()
                    .flatMap(Optional::stream)
                    .findFirst();
        } catch (DvtException failure) {
            if (isDamage(failure)) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    private static boolean isDamage(DvtException failure) {
        return failure.code() == ErrorCode.QUERY_FAILED;
    }

    @Override
    public boolean isWritable() {
        return true;
    }

    @Override
    public boolean embedsProvenance() {
        return true;
    }

    @Override
    public long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        return new ParquetWriter(provenance, session, step).write(rows, file);
    }
}
