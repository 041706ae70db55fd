package dev.dvt.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.pipeline.LandedRecord;
import dev.dvt.federation.pipeline.SourceShape;
import dev.dvt.federation.store.Store;
import dev.dvt.project.Asset;
import dev.dvt.project.Inventory;
import dev.dvt.project.Project;
import dev.dvt.project.Sheet;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code metadata}: records the columns of sources, and compares them and the landed tables with what stands now. */
final class MetadataCommand {
    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Command command;
    private final Project project;
    private final Store store;
    private final Connections connections;
    private final Step step;
    private @Nullable Inventory inventory;

    private MetadataCommand(Command command, Workspace workspace, Step step) {
        this.command = command;
        this.project = workspace.project();
        this.store = workspace.runs().store();
        this.connections = workspace.bench().connections();
        this.step = step;
    }

    static int run(Command command) {
        command.takeStore();
        ToIntFunction<MetadataCommand> subcommand =
                switch (command.words().takeOperand().orElse("")) {
                    case "refresh" -> MetadataCommand::refresh;
                    case "status" -> MetadataCommand::status;
                    case "export" -> {
                        MetadataExport export = MetadataExport.take(command.words(), command.shell());
                        yield metadata -> metadata.export(export);
                    }
                    default ->
                        throw Words.usage(
                                "Cannot run metadata without its subcommand",
                                "follow it with refresh, status or export");
                };
        try (Workspace workspace = command.open("metadata")) {
            return Interrupts.cancelling(step -> subcommand.applyAsInt(new MetadataCommand(command, workspace, step)));
        }
    }

    private int refresh() {
        Set<String> declared = inventory().sources().stream().map(Asset::name).collect(toSet());
        SourceShape.all(store, project.name()).stream()
                .filter(shape -> !declared.contains(shape.source()))
                .forEach(shape -> shape.forget(store, project.name()));
        List<Asset> sources = selectedSources();
        int recorded = 0;
        for (Asset source : sources) {
            try {
                SourceShape shape = SourceShape.read(source.name(), source.address(), connections, step);
                print(describe(shape));
                recorded(source).ifPresent(earlier -> printDrift(source, earlier.drift(shape)));
                shape.save(store, project.name());
                recorded++;
            } catch (DvtException failure) {
                command.report(failure, source, step);
            }
        }
        print("Recorded " + recorded + " of " + Plural.of(sources.size(), "source table"));
        return recorded == sources.size() ? 0 : 1;
    }

    private int status() {
        List<LandedRecord> records = landed();
        if (records.isEmpty()) {
            print("DVT has landed nothing for this " + (Inventory.isNarrowed(project) ? "selection" : "project")
                    + " yet");
        }
        for (LandedRecord record : records) {
            print("%s: %s, %s and %s, read %s"
                    .formatted(
                            record.model(),
                            record.address(),
                            Plural.of(record.publication().rows(), "row"),
                            Plural.of(record.declared().size(), "column"),
                            when(record.publication().extractedAt())));
            findings(record).forEach(line -> print("  " + Sheet.visible(line)));
        }
        if (SourceShape.all(store, project.name()).isEmpty()) {
            print("No source is recorded; run dvt metadata refresh to watch them for drift");
        } else {
            selectedSources().forEach(this::printStatus);
        }
        return 0;
    }

    private int export(MetadataExport export) {
        export.write(
                SourceShape.all(store, project.name()).stream()
                        .filter(shape -> isSelected(shape.source(), Inventory::sources))
                        .toList(),
                landed(),
                command.console());
        return 0;
    }

    private List<String> findings(LandedRecord record) {
        try {
            return connections
                    .connector(record.address().connection())
                    .target()
                    .standing(record.address(), step)
                    .map(standing -> record.differences(standing.columns()))
                    .orElse(List.of("it is no longer there"));
        } catch (DvtException failure) {
            return Stream.concat(Stream.of(unchecked(failure)), record.differences(record.landed()).stream())
                    .toList();
        }
    }

    private void printStatus(Asset source) {
        try {
            Optional<SourceShape> shape = recorded(source);
            print(shape.map(found -> describe(found) + ", recorded " + when(found.recordedAt()))
                    .orElse("source " + source.name() + ": not recorded"));
            shape.ifPresent(found -> printDrift(
                    source, found.drift(SourceShape.read(source.name(), source.address(), connections, step))));
        } catch (DvtException failure) {
            if (failure.code() == ErrorCode.TABLE_NOT_FOUND) {
                printDrift(source, List.of("it is no longer there"));
            } else {
                print("  source " + source.name() + " is " + unchecked(failure));
            }
        }
    }

    private void printDrift(Asset source, List<String> drift) {
        if (!drift.isEmpty()) {
            drift.forEach(line -> print("  drift: " + Sheet.visible(line)));
            String affected =
                    inventory().descendants(source).stream().map(Asset::name).collect(joining(", "));
            print("  affects: " + (affected.isEmpty() ? "no model" : affected));
        }
    }

    private String unchecked(DvtException failure) {
        step.throwIfCancelled();
        return "not checked now, " + failure.code().id() + ": " + failure.getMessage();
    }

    private Optional<SourceShape> recorded(Asset source) {
        return SourceShape.recorded(store, project.name(), source.name(), source.address());
    }

    private List<LandedRecord> landed() {
        return LandedRecord.all(store, project.name()).stream()
                .filter(record -> isSelected(record.model(), Inventory::builtChildrenFirst))
                .toList();
    }

    private List<Asset> selectedSources() {
        return inventory().sources().stream().filter(Asset::isSelected).toList();
    }

    /** With no selection every record counts, also that of a node that the project no longer has. */
    private boolean isSelected(String name, Function<Inventory, List<Asset>> among) {
        return !Inventory.isNarrowed(project)
                || among.apply(inventory()).stream()
                        .anyMatch(asset -> asset.isSelected() && asset.name().equals(name));
    }

    private Inventory inventory() {
        if (inventory == null) {
            inventory = Inventory.take(project, command.console()::dbt, step);
        }
        return inventory;
    }

    private static String describe(SourceShape shape) {
        return Sheet.visible("source " + shape.source() + ": " + shape.address() + ", "
                + Plural.of(shape.columns().size(), "column"));
    }

    private static String when(long micros) {
        return WHEN.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    private void print(String line) {
        command.console().data(project.redact(line));
    }
}
