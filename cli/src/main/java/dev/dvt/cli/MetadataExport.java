package dev.dvt.cli;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.pipeline.LandedRecord;
import dev.dvt.federation.pipeline.SourceShape;
import dev.dvt.project.Sheet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code metadata export}: one row for each recorded column of a source or a landed table. */
record MetadataExport(Sheet.Format format, Optional<Path> file) {
    private static final List<String> HEADER =
            List.of("kind", "name", "output", "schema", "relation", "position", "column", "type", "recorded_at");

    static MetadataExport take(Words words, Shell shell) {
        Optional<String> file = words.takeTyped("--file");
        String format = words.takeTyped("--format")
                .orElse(file.filter(name -> name.matches("(?i).*\\.json")).isPresent() ? "json" : "csv");
        return new MetadataExport(
                Sheet.Format.parse(format, Sheet.Format.CSV, Sheet.Format.JSON), file.map(shell.directory()::resolve));
    }

    void write(List<SourceShape> sources, List<LandedRecord> landed, Console console) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        sources.forEach(shape ->
                rows.addAll(rows("source", shape.source(), shape.address(), shape.columns(), shape.recordedAt())));
        landed.forEach(record -> rows.addAll(rows(
                "landed",
                record.model(),
                record.address(),
                record.landed(),
                record.publication().extractedAt())));
        String text = new Sheet(HEADER, rows).render(format);
        if (file.isEmpty()) {
            console.data(text);
            return;
        }
        try {
            Files.writeString(file.get(), text + "\n");
        } catch (IOException failure) {
            throw DvtException.storage("write", file.get(), failure);
        }
        console.info("Note", "Wrote " + Plural.of(rows.size(), "column") + " to " + file.get());
    }

    private static List<List<@Nullable String>> rows(
            String kind, String name, Address address, List<Landed.Declared> columns, long micros) {
        String when = Instant.EPOCH
                .plus(micros, ChronoUnit.MICROS)
                .truncatedTo(ChronoUnit.SECONDS)
                .toString();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Landed.Declared column : columns) {
            rows.add(Arrays.<@Nullable String>asList(
                    kind,
                    name,
                    address.connection(),
                    address.relation().schema(),
                    address.relation().name(),
                    String.valueOf(rows.size() + 1),
                    column.name(),
                    column.declaration(),
                    when));
        }
        return rows;
    }
}
