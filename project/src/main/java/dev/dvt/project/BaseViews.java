package dev.dvt.project;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes one model for each source table, which selects its columns by name. */
public final class BaseViews {
    /** @param written false if the project has the model already, in that file */
    public record Outcome(Path file, boolean written) {}

    /** dbt encloses a name in these without doubling those within it. */
    private static final Pattern QUOTE_MARK = Pattern.compile("[\"`\\[\\]]");

    private final Project project;
    private final Connections connections;
    private final List<Asset> built;
    private final Map<String, String> modelNames;

    public BaseViews(Inventory inventory, Connections connections) {
        this.project = inventory.project();
        this.connections = connections;
        built = inventory.builtChildrenFirst();
        modelNames = Verbatim.plainNames(
                inventory.sources().stream()
                        .map(BaseViews::wantedName)
                        .distinct()
                        .toList(),
                Set.of());
    }

    public Outcome write(Asset source, boolean overwrite, Step step) {
        String name = Objects.requireNonNull(modelNames.get(wantedName(source)));
        Path file = ProjectFiles.modelFolder(project)
                .resolve("base")
                .resolve(Verbatim.plainName(source.node().text("source_name")))
                .resolve(name + ".sql");
        Optional<Asset> moved = built.stream()
                .filter(asset -> asset.name().equals(name) && !asset.isDefinedIn(project, file))
                .findFirst();
        if (moved.isPresent()) {
            return new Outcome(project.directory().resolve(moved.get().node().text("original_file_path")), false);
        }
        if (!overwrite && ProjectFiles.exists(file)) {
            return new Outcome(file, false);
        }
        Disk.write(file, sql(source, step));
        return new Outcome(file, true);
    }

    private static String wantedName(Asset source) {
        return "base_" + source.node().text("source_name") + "__"
                + source.node().text("name");
    }

    private String sql(Asset source, Step step) {
        Address address = source.address();
        boolean hasConnector = Engines.find(
                        project.profile().output(address.connection()).type())
                .isPresent();
        List<String> columns = hasConnector || source.isForeign()
                ? connections.connector(address.connection()).table(address, step).columns().stream()
                        .map(Column::name)
                        .toList()
                : List.of();
        // A view can read only its own database, and only the names that dbt can quote.
        boolean federated = source.isForeign()
                || (hasConnector
                        && Stream.concat(
                                        columns.stream(),
                                        Stream.of(address.relation().toString()))
                                .anyMatch(QUOTE_MARK.asPredicate()));
        String selected = columns.stream()
                .map(column -> federated
                        ? Verbatim.jinja(Naming.DUCKDB.quote(column))
                        : "{{ adapter.quote(" + Verbatim.jinjaString(column) + ") }}")
                .collect(joining(",\n    "));
        return """
                {{ config(materialized='%s') }}

                select
                    %s
                from {{ source(%s, %s) }}
                """.formatted(
                        federated ? "f_table" : "view",
                        columns.isEmpty() ? "*" : selected,
                        Verbatim.jinjaString(source.node().text("source_name")),
                        Verbatim.jinjaString(source.node().text("name")));
    }
}
