package dev.dvt.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Puts a staged table's rows in the place of a relation's, within the session's transaction. */
final class Replacement {
    private record Constraint(String type, String text, List<String> columns) {}

    private final Catalog catalog;
    private final Load load;
    private final String staging;
    private final Step step;
    private final String name;
    private final String table;

    Replacement(Catalog catalog, Load load, String staging, Step step) {
        this.catalog = catalog;
        this.load = load;
        this.staging = staging;
        this.step = step;
        name = load.address().relation().name();
        table = catalog.qualify(name);
    }

    static String columnsSql(Load load) {
        return load.landings().stream()
                .map(landing -> Naming.DUCKDB.quote(landing.name()) + " " + landing.declaration())
                .collect(joining(", "));
    }

    void run() {
        Optional<Catalog.Type> existing = catalog.type(name);
        if (existing.isEmpty()) {
            rename();
            return;
        }
        boolean isTable = existing.get() == Catalog.Type.TABLE;
        if (isTable && catalog.columns(name).equals(catalog.columns(staging))) {
            if (isBare()) {
                execute("DROP TABLE " + table);
                rename();
            } else {
                execute("DELETE FROM " + table);
                insert();
            }
            return;
        }
        List<Relation> working = catalog.workingViews();
        if (isTable) {
            rebuild();
        } else {
            execute("DROP VIEW " + table);
            rename();
        }
        working.stream().filter(view -> !catalog.works(view)).toList().forEach(this::dropBroken);
    }

    /** Whether the table has nothing that the staged one lacks, so that swapping them spares a copy. */
    private boolean isBare() {
        String definition = "concat(comment, substr(sql, strpos(sql, '(')))";
        return texts("duckdb_tables", name, definition).equals(texts("duckdb_tables", staging, definition))
                && texts("duckdb_indexes", name, "sql").isEmpty()
                && texts("duckdb_columns", name, "comment").isEmpty()
                && texts("duckdb_triggers", name, "sql").isEmpty();
    }

    /** Gives the table new columns, and keeps each constraint and index whose columns remain. */
    private void rebuild() {
        List<String> indexes = texts("duckdb_indexes", name, "sql");
        List<Constraint> constraints = catalog.about(
                "duckdb_constraints",
                name,
                "constraint_type, constraint_text, constraint_column_names",
                row -> new Constraint(
                        row.getString(1),
                        row.getString(2),
                        Arrays.stream((Object[]) row.getArray(3).getArray())
                                .map(String::valueOf)
                                .toList()));
        Set<String> remaining = load.landings().stream()
                .map(landing -> Naming.key(landing.name()))
                .collect(toSet());
        StringBuilder definition = new StringBuilder(columnsSql(load));
        List<String> required = new ArrayList<>();
        for (Constraint constraint : constraints) {
            if (!constraint.columns().stream().map(Naming::key).allMatch(remaining::contains)) {
                step.note("Dropped a constraint of " + name + " with its column: " + constraint.text());
            } else if (constraint.type().equals("NOT NULL")) {
                required.addAll(constraint.columns());
            } else {
                definition.append(", ").append(constraint.text());
            }
        }
        execute("DROP TABLE " + table);
        if (constraints.isEmpty() && indexes.isEmpty()) {
            rename();
            return;
        }
        execute("CREATE TABLE " + table + " (" + definition + ")");
        required.forEach(
                column -> execute("ALTER TABLE " + table + " ALTER " + Naming.DUCKDB.quote(column) + " SET NOT NULL"));
        for (String index : indexes) {
            if (!catalog.binds(index)) {
                step.note("Dropped an index of " + name + " with its column: " + index);
            }
        }
        insert();
    }

    private void dropBroken(Relation view) {
        boolean own = load.projectViews().stream()
                .anyMatch(known -> known.name().equalsIgnoreCase(view.name())
                        && requireNonNullElse(known.schema(), catalog.schema()).equalsIgnoreCase(view.schema()));
        if (!own) {
            throw new DvtException(
                    ErrorCode.DEPENDENT_OBJECT,
                    "Cannot give " + load.address() + " its new columns, they would break a view: " + view,
                    "drop or change the view, or keep the columns that it reads");
        }
        execute("DROP VIEW " + catalog.qualify(view));
        step.note("Dropped the view " + view + ", which the new columns of " + name + " break");
    }

    private void rename() {
        execute("ALTER TABLE " + catalog.qualify(staging) + " RENAME TO " + Naming.DUCKDB.quote(name));
    }

    private void insert() {
        execute("INSERT INTO " + table + " SELECT * FROM " + catalog.qualify(staging));
    }

    private List<String> texts(String function, String tableName, String value) {
        return catalog.about(function, tableName, value, row -> Optional.ofNullable(row.getString(1))).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private void execute(String sql) {
        catalog.change("publish " + load.address(), sql);
    }
}
