package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The queries over one file. */
record SqliteQueries(SchemaFiles files, Path file) implements SqlEngine {
    /** A query's rows, which a load into the same file takes by running the query itself. */
    static final class Result implements Rows {
        private final SqliteQueries engine;
        private final Query query;
        private final Rows fetched;

        private Result(SqliteQueries engine, Query query, Rows fetched) {
            this.engine = engine;
            this.query = query;
            this.fetched = fetched;
        }

        boolean isFrom(Path file) {
            return engine.file().equals(file);
        }

        /** Returns how many rows there were. */
        long insertInto(Session session, String table) throws SQLException {
            String values = IntStream.range(0, columns().size())
                    .mapToObj(position -> SqliteDialect.stored(
                            Query.columnName(position), columns().get(position).type()))
                    .collect(joining(", "));
            session.execute("BEGIN");
            requireStillFit(session, query);
            long rows = Jdbc.execute(
                    session.connection(),
                    session.step(),
                    "INSERT OR FAIL INTO " + table + " SELECT " + values + " FROM (" + query.sql() + ")");
            session.execute("COMMIT");
            return rows;
        }

        @Override
        public List<Column> columns() {
            return query.columns();
        }

        @Override
        public List<Slice> slices() {
            return fetched.slices();
        }

        @Override
        public void close() {
            fetched.close();
        }
    }

    /** Up to here, even comparing each row with each other one is quick. */
    private static final long FEW_ROWS = 1000;

    @Override
    public Dialect dialect() {
        return SqliteDialect.INSTANCE;
    }

    /** SQLite has no hash join, so where it finds no index to use or build it scans one table for each row of another. */
    @Override
    public boolean runsWell(Query query, Step step) {
        record Line(int id, int parent, String detail) {}
        try (Session session = Session.forReading(file, step)) {
            List<Line> plan = session.query(
                    "EXPLAIN QUERY PLAN " + query.sql(),
                    row -> new Line(row.getInt(1), row.getInt(2), row.getString(4)));
            if (query.tableRows() <= FEW_ROWS
                    && query.tables().stream().allMatch(table -> table.rows().isPresent())) {
                return true;
            }
            Set<Integer> repeated = new HashSet<>();
            Set<Integer> looping = new HashSet<>();
            for (Line line : plan) {
                boolean inRepeated = repeated.contains(line.parent());
                if (inRepeated || line.detail().startsWith("CORRELATED")) {
                    repeated.add(line.id());
                }
                boolean scans = line.detail().startsWith("SCAN");
                boolean inner = (scans || line.detail().startsWith("SEARCH")) && !looping.add(line.parent());
                if ((scans && inner) || (inRepeated && (scans || line.detail().contains("AUTOMATIC")))) {
                    return false;
                }
            }
            return true;
        } catch (SQLException rejected) {
            step.throwIfCancelled();
            step.survive("SQLite has no plan for a query", rejected);
            return false;
        }
    }

    @Override
    public boolean landsInPlace(Address target) {
        return files.file(target).equals(file);
    }

    @Override
    public Rows read(Query query, Step step) {
        List<SqliteTable.Typed> columns = query.columns().stream()
                .map(column -> new SqliteTable.Typed(column, SqliteDialect.reading(column.type()), Optional.empty()))
                .toList();
        query.tables().forEach(table -> ((SqliteTable) table).remarkOn(query.sql(), step));
        return new Result(
                this,
                query,
                new SqliteRows(((SqliteTable) query.tables().getFirst()).address(), file, columns, step, session -> {
                    requireStillFit(session, query);
                    return new Cursor(session, query.sql());
                }));
    }

    private static void requireStillFit(Session session, Query query) throws SQLException {
        for (SqlTable table : query.tables()) {
            ((SqliteTable) table).requireStillFit(session, query.sql());
        }
    }
}
