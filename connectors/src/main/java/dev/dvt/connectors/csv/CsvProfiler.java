package dev.dvt.connectors.csv;

import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.connector.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a whole CSV file to learn what its columns hold. */
final class CsvProfiler {
    private CsvProfiler() {}

    static FileProfile profile(Path file, Layout layout, Step step) {
        try {
            List<ColumnProfile> profiles = newProfiles(layout);
            PlainScan scan = new PlainScan(file, layout, profiles);
            Optional<Shape> plain = scan.run(step);
            if (plain.isPresent()) {
                return profile(file, layout, plain.get(), true, profiles, scan.last());
            }
            return profileRecords(file, layout, step);
        } catch (IOException failure) {
            throw FileErrors.unreadable(file, failure);
        }
    }

    /** The slower way, which takes any file. */
    static FileProfile profileRecords(Path file, Layout layout, Step step) {
        List<ColumnProfile> profiles = newProfiles(layout);
        Shape shape = Shape.of(file, layout.separator());
        Body body = new Body(file, layout, shape, step);
        body.forEach(row -> {
            for (int index = 0; index < Math.min(profiles.size(), row.cells().size()); index++) {
                String cell = row.cells().get(index);
                if (cell != null) {
                    profiles.get(index).add(cell, file, row.line());
                }
            }
        });
        boolean regular = shape.strict() && body.isRegular() && !layout.padded();
        return profile(file, layout, shape, regular, profiles, body.last().orElse(null));
    }

    private static List<ColumnProfile> newProfiles(Layout layout) {
        return Stream.generate(ColumnProfile::new)
                .limit(layout.header().cells().size())
                .toList();
    }

    private static FileProfile profile(
            Path file,
            Layout layout,
            Shape shape,
            boolean regular,
            List<ColumnProfile> profiles,
            Records.@Nullable Row last) {
        List<FileProfile.Field> columns = FileProfile.fields(layout.header(), profiles);
        return new FileProfile(
                file,
                layout.separator(),
                regular && columns.size() == profiles.size() ? shape : null,
                columns,
                (step, visitor) -> new Body(file, layout, shape, step).forEach(visitor),
                FileProfile.notes(file, layout, last));
    }
}
