package dev.dvt.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.connector.Index;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** One schema of an attached file, as one session sees it. Names match without regard to case, as in DuckDB. */
record Catalog(DuckSession session, String database, String schema) {
    enum Type {
        TABLE,
        VIEW
    }

    private static final String ACTION = "read the catalog";

    String qualify(String name) {
        return Naming.DUCKDB.qualify(database, schema, name);
    }

    Optional<Type> type(String name) {
        if (!about("duckdb_tables", "table_name", name, "1", row -> row.getInt(1))
                .isEmpty()) {
            return Optional.of(Type.TABLE);
        }
        return about("duckdb_views", "view_name", name, "1", _ -> Type.VIEW).stream()
                .findFirst();
    }

    /** An estimate. Empty unless there is such a table. */
    OptionalLong rows(String table) {
        return about("duckdb_tables", table, "estimated_size", row -> row.getLong(1)).stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    List<Landed.Declared> columns(String name) {
        return session.query(
                "read " + schema + "." + name,
                "DESCRIBE SELECT * FROM " + qualify(name),
                row -> new Landed.Declared(row.getString(1), row.getString(2)));
    }

    List<Index> indexes(String table) {
        List<Index> all = new ArrayList<>(
                about("duckdb_indexes", table, "index_name, false, is_unique, expressions::VARCHAR", Index::of));
        all.addAll(about(
                "duckdb_constraints",
                table,
                "constraint_name, constraint_type = 'PRIMARY KEY', constraint_type IN ('PRIMARY KEY', 'UNIQUE') AS keyed, if(keyed, constraint_column_names::VARCHAR, '')",
                Index::of));
        return all;
    }

    /** Selects from the rows that one of DuckDB's catalog functions has on a table. */
    <T> List<T> about(String function, String table, String values, Jdbc.RowMapper<T> mapper) {
        return about(function, "table_name", table, values, mapper);
    }

    private <T> List<T> about(
            String function, String nameColumn, String name, String values, Jdbc.RowMapper<T> mapper) {
        String sql = "SELECT " + values + " FROM " + function + "() WHERE database_name = ? AND "
                + folded("schema_name") + " = ? AND " + folded(nameColumn) + " = ?";
        return session.query(ACTION, sql, mapper, database, Naming.key(schema), Naming.key(name));
    }

    private static String folded(String column) {
        return "translate(" + column + ", 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')";
    }

    /** The tables or views in all schemas of the file. */
    List<Relation> all(Type type) {
        String kind = type.name().toLowerCase(Locale.ROOT);
        return session.query(
                ACTION,
                "SELECT schema_name, " + kind + "_name FROM duckdb_" + kind
                        + "s() WHERE database_name = ? AND NOT internal",
                row -> new Relation(null, row.getString(1), row.getString(2)),
                database);
    }

    String qualify(Relation relation) {
        return Naming.DUCKDB.qualify(database, requireNonNullElse(relation.schema(), schema), relation.name());
    }

    /** Call within a transaction, which from now on outlives a statement that does not bind. */
    List<Relation> workingViews() {
        session.execute(ACTION, "SET current_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'");
        return all(Type.VIEW).stream().filter(this::works).toList();
    }

    boolean works(Relation view) {
        return binds("DESCRIBE SELECT * FROM " + qualify(view));
    }

    boolean binds(String sql) {
        try {
            session.execute(ACTION, sql);
            return true;
        } catch (DvtException failure) {
            if (failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            return false;
        }
    }

    /** Lets names without a schema mean this one. */
    String useSql() {
        return "USE " + Naming.DUCKDB.qualify(database, schema);
    }

    /** Runs a statement that constraints or dependent objects may refuse. */
    void change(String action, String sql) {
        try {
            session.execute(action, sql);
        } catch (DvtException failure) {
            String cause = String.valueOf(failure.getCause());
            if (cause.contains("Dependency Error")
                    || cause.contains("still referenced")
                    || cause.contains("main key table")) {
                throw new DvtException(
                        ErrorCode.DEPENDENT_OBJECT,
                        failure.getMessage(),
                        "drop the foreign key or other object that depends on the table",
                        failure);
            }
            if (cause.contains("Constraint Error")) {
                throw new DvtException(
                        ErrorCode.ROWS_REJECTED,
                        failure.getMessage(),
                        "mend the model's rows, or drop the constraint",
                        failure);
            }
            throw failure;
        }
    }
}
