package dev.dvt.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a query, which either stream out or are inserted into a table of their own database. */
final class QueryRows implements Rows {
    private final Query query;
    private final List<PostgresTable> tables;
    private final Step step;
    private @Nullable Rows opened;

    QueryRows(Query query, Step step) {
        this.query = query;
        this.step = step;
        tables = query.tables().stream().map(PostgresTable.class::cast).toList();
    }

    @Override
    public List<Column> columns() {
        return query.columns();
    }

    @Override
    public synchronized List<Slice> slices() {
        if (opened == null) {
            List<SourceColumn> columns = IntStream.range(0, columns().size())
                    .mapToObj(position -> result(columns().get(position), position))
                    .toList();
            opened = tables.getFirst().open(columns, 1, step, "BEGIN READ ONLY;" + locking(), (session, _, _) -> {
                requireUnchanged(session, 1);
                return List.of(" FROM (" + query.sql() + ") q");
            });
        }
        return opened.slices();
    }

    private static SourceColumn result(Column column, int position) {
        DataType type = column.type();
        String scalar = Landings.plain(DataType.of((type.kind() == Kind.LIST ? type.element() : type).kind()));
        return new SourceColumn(
                column,
                _ -> Query.columnName(position),
                BaseType.declaredAs(scalar).orElseThrow(),
                FilterRule.NOTHING);
    }

    boolean liesIn(Place target) {
        return tables.getFirst().place().pool().equals(target.pool());
    }

    /** Call within a transaction at READ COMMITTED. Returns how many rows there were. */
    long insertInto(Session session, String table, List<Landing> landings) throws SQLException {
        session.execute(locking());
        requireUnchanged(session, 0);
        String casts = IntStream.range(0, landings.size())
                .mapToObj(position -> Query.columnName(position) + "::"
                        + landings.get(position).declaration())
                .collect(joining(", "));
        long rows = session.execute("INSERT INTO " + table + " SELECT " + casts + " FROM (" + query.sql() + ") q");
        step.addRows(rows);
        return rows;
    }

    /** The query takes its snapshot afterwards, so no table that is swapped in between looks empty. */
    private String locking() {
        return tables.stream()
                .map(table -> "SELECT FROM " + table.from() + " LIMIT 0;")
                .collect(joining());
    }

    private void requireUnchanged(Session session, int checked) throws SQLException {
        for (PostgresTable table : tables.subList(checked, tables.size())) {
            table.requireUnchanged(Description.read(session, table.place(), ""));
        }
    }

    @Override
    public synchronized void close() {
        if (opened != null) {
            opened.close();
        }
    }
}
