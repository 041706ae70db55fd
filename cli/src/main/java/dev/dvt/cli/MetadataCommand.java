package dev.dvt.cli;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.pipeline.LandedRecord;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** {@code metadata status}: lists what DVT landed, and compares each table as it is now with what was declared. */
final class MetadataCommand {
    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private MetadataCommand() {}

    static int run(Command command) {
        command.takeStore();
        if (command.words().takeOperand().filter("status"::equals).isEmpty()) {
            throw Words.usage("Cannot run metadata without its subcommand", "run dvt metadata status");
        }
        try (Workspace workspace = command.open()) {
            Console console = command.console();
            Connections connections = workspace.bench().connections();
            List<LandedRecord> records = LandedRecord.all(
                    workspace.runs().store(), workspace.project().name());
            if (records.isEmpty()) {
                console.data("DVT has landed nothing for this project yet");
            }
            return Interrupts.cancelling(step -> {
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
                    findings(record, connections, step)
                            .forEach(line ->
                                    console.data("  " + workspace.project().redact(line)));
                }
                return 0;
            });
        }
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
