package dev.dvt.connectors.avro;

import dev.dvt.connectors.csv.PlainCopy;
import dev.dvt.connectors.files.CopiedFormat;
import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;

/** Copies an Avro file of records to CSV, in the text that DuckDB casts to each field's type. */
public final class AvroCopier implements CopiedFormat.Copier {

    /** The order of a map's entries is part of its value in DuckDB. */
    private static final class InOrder extends GenericDatumReader<GenericRecord> {
        InOrder() {
            // The fast reader makes maps of its own.
            super(null, null, new GenericData().setFastReaderEnabled(false));
        }

        @Override
        protected Object newMap(Object reusable, int size) {
            return new LinkedHashMap<>();
        }
    }

    @Override
    public DataFile copy(Path file, Path copy, DuckSession session, Step step) {
        try (DataFileReader<GenericRecord> reader = new DataFileReader<>(file.toFile(), new InOrder())) {
            Schema schema = reader.getSchema();
            if (schema.getType() != Schema.Type.RECORD || schema.getFields().isEmpty()) {
                throw FileErrors.malformed(
                        file,
                        "its schema is no record with fields: " + schema.getType(),
                        "write one record for each row");
            }
            List<String> names =
                    schema.getFields().stream().map(Schema.Field::name).toList();
            List<AvroType> types = schema.getFields().stream()
                    .map(field -> AvroType.of(field.schema(), Set.of(schema.getFullName())))
                    .toList();
            try (PlainCopy rows = new PlainCopy(file, names, copy)) {
                for (GenericRecord row : reader) {
                    step.throwIfCancelled();
                    rows.add(index -> types.get(index).text(row.get(index)));
                }
            }
            // The library takes a block that is cut off for the end of the file.
            if (reader.previousSync() != Files.size(file)) {
                throw new IOException("it ends within a block");
            }
            return PlainCopy.open(
                    copy,
                    IntStream.range(0, names.size())
                            .mapToObj(index -> PlainCopy.column(
                                    names.get(index), types.get(index).type(), index))
                            .toList());
        } catch (IOException | RuntimeException failure) {
            throw FileErrors.damaged(file, "Avro", failure);
        }
    }
}
