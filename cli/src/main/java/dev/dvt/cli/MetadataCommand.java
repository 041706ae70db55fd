package dev.dvt.cli;

import dev.dvt.activities.RunSession;
import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.pipeline.LandedRecord;
import dev.dvt.project.Project;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** {@code metadata status}: lists what DVT landed, and compares each table as it is now with what was declared. */
record MetadataCommand(Project project, Console console) {
    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** The arguments without the subcommand. */
    static List<String> flags(List<String> arguments) {
        List<String> flags = new ArrayList<>(arguments);
        if (!flags.remove("status")) {
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot run metadata, its only subcommand is status: " + String.join(" ", arguments),
                    "run dvt metadata status");
        }
        return flags;
    }

    int run() {
        List<LandedRecord> records = LandedRecord.all(RunSession.store(project));
        if (records.isEmpty()) {
            console.data("DVT has landed nothing from this project folder yet");
        }
        return Interrupts.cancelling(step -> {
            try (Scratch scratch = new Scratch(project)) {
                for (LandedRecord record : records) {
                    String when =
                            WHEN.format(Instant.EPOCH.plus(record.publication().extractedAt(), ChronoUnit.MICROS));
                    console.data("%s: %s, %,d rows and %d columns, read %s"
                            .formatted(
                                    record.model(),
                                    record.address(),
                                    record.publication().rows(),
                                    record.declared().size(),
                                    when));
                    findings(record, scratch.bench().connections(), step)
                            .forEach(line -> console.data("  " + project.redact(line)));
                }
                return 0;
            }
        });
    }

    private static List<String> findings(LandedRecord record, Connections connections, Step step) {
        try {
            return connections
                    .connector(record.address().connection())
                    .target()
                    .inspect(record.address(), step)
                    .map(landed -> record.differences(landed.columns()))
                    .orElse(List.of("it is no longer there"));
        } catch (DvtException failure) {
            step.throwIfCancelled();
            String unchecked = "not checked now, " + failure.code().id() + ": " + failure.getMessage();
            return Stream.concat(Stream.of(unchecked), record.differences(record.landed()).stream())
                    .toList();
        }
    }
}
