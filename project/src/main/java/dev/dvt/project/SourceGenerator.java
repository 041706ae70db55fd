package dev.dvt.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.pipeline.SourceShape;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Declares the tables of one schema of an output as a source. */
public final class SourceGenerator {
    private final Inventory inventory;
    private final Project project;
    private final String output;
    private final @Nullable String schema;
    private final String name;

    /** @param schema null for the output's own */
    public SourceGenerator(Inventory inventory, String output, @Nullable String schema, Optional<String> name) {
        this.inventory = inventory;
        this.project = inventory.project();
        this.output = output;
        this.schema = schema;
        this.name = name.orElseGet(() -> Verbatim.plainName(schema == null ? output : output + "_" + schema));
        if (!Naming.isPlain(this.name)) {
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot name a source with a space or special character: " + this.name,
                    "write --name " + Verbatim.plainName(this.name));
        }
        if (schema != null && project.profile().schema(output).isEmpty()) {
            throw new DvtException(
                    ErrorCode.USAGE, "Cannot use --schema, the output has no schemas: " + output, "leave it out");
        }
    }

    /**
     * Writes the file, and notes on the step each table that it leaves out or cannot describe.
     *
     * @return empty if no table is left to declare
     */
    public Optional<Path> write(Connector connector, boolean overwrite, Step step) {
        Path file = ProjectFiles.modelFolder(project).resolve("sources").resolve(name + ".yml");
        if (!overwrite && ProjectFiles.exists(file)) {
            throw new DvtException(
                    ErrorCode.FILE_EXISTS,
                    "Cannot write the source, its file exists: "
                            + project.directory().relativize(file),
                    "add --overwrite to replace it, or --name to put the new tables in another source");
        }
        List<Asset> others = Stream.concat(inventory.sources().stream(), inventory.builtChildrenFirst().stream())
                .filter(asset -> !asset.isDefinedIn(project, file))
                .toList();
        List<Relation> tables = connector.tables(schema, step).stream()
                .filter(table -> isNew(table, others, step))
                .toList();
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        Set<String> taken = others.stream()
                .filter(asset -> asset.node().text("source_name").equals(name))
                .map(asset -> asset.node().text("name"))
                .collect(toSet());
        Map<String, String> names =
                Verbatim.plainNames(tables.stream().map(Relation::name).toList(), taken);
        StringBuilder yaml = new StringBuilder(header(tables.getFirst()));
        for (Relation table : tables) {
            yaml.append(table(Objects.requireNonNull(names.get(table.name())), table))
                    .append(columns(connector, table, step));
        }
        Disk.write(file, yaml.toString());
        return Optional.of(file);
    }

    private boolean isNew(Relation table, List<Asset> others, Step step) {
        Location location = Location.of(new Address(output, table), project.profile());
        Optional<Asset> known =
                others.stream().filter(asset -> asset.mayBeAt(location)).findFirst();
        known.ifPresent(asset -> step.note("Left out " + table + ", which is " + asset.type() + " " + asset.name()));
        return known.isEmpty();
    }

    private String header(Relation any) {
        StringBuilder yaml = new StringBuilder("version: 2\n\nsources:\n  - name: " + Verbatim.yaml(name) + "\n");
        if (any.schema() != null) {
            yaml.append("    schema: ").append(Verbatim.yaml(any.schema())).append('\n');
        }
        // A source on the profile's own default names no output, so that --target moves it along with the models.
        if (output.equals(project.profile().defaultName())
                && project.invocation().value(Flag.TARGET).isEmpty()) {
            yaml.append("    quoting:\n      schema: true\n      identifier: true\n");
        } else {
            yaml.append("    config:\n      meta:\n        connection: ")
                    .append(Verbatim.yaml(output))
                    .append('\n');
        }
        return yaml.append("    tables:\n").toString();
    }

    private static String table(String name, Relation table) {
        return "      - name: " + Verbatim.yaml(name) + "\n"
                + (name.equals(table.name()) ? "" : "        identifier: " + Verbatim.yaml(table.name()) + "\n");
    }

    private String columns(Connector connector, Relation table, Step step) {
        try {
            List<Column> columns =
                    connector.table(new Address(output, table), step).columns();
            return columns.isEmpty()
                    ? ""
                    : columns.stream().map(SourceGenerator::column).collect(joining("", "        columns:\n", ""));
        } catch (DvtException unreadable) {
            step.throwIfCancelled();
            step.note("Declared " + table + " without its columns. " + unreadable.getMessage());
            return "";
        }
    }

    private static String column(Column column) {
        return "          - name: " + Verbatim.yaml(column.name()) + "\n"
                + (column.name().matches("[a-z_][a-z0-9_]*") ? "" : "            quote: true\n")
                + "            data_type: " + Verbatim.yaml(SourceShape.declaration(column)) + "\n";
    }
}
