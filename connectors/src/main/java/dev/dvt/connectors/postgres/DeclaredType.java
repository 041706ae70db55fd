package dev.dvt.connectors.postgres;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;

/** Has the server say what a user's declaration stands for. */
final class DeclaredType {
    private DeclaredType() {}

    /** The text enters a statement only after to_regtype, which parses nothing but a type, has accepted it. */
    static Column resolve(Session session, String name, String declaration) throws SQLException {
        String lookup =
                "SELECT oid FROM pg_type WHERE typtype <> 'p' AND oid = to_regtype(" + Sql.literal(declaration) + ")";
        try {
            List<Long> found = declaration.contains("\0") ? List.of() : session.query(lookup, row -> row.getLong(1));
            if (found.isEmpty()) {
                throw Refusals.notAType("PostgreSQL", name, declaration);
            }
            long oid = found.getFirst();
            int modifier = modifier(session, declaration);
            String spelled = session.value("SELECT format_type(oid, CASE typtype WHEN 'd' THEN -1 ELSE " + modifier
                    + " END) FROM pg_type WHERE oid = " + oid);
            DataType type = Description.ofType(session, oid, modifier).column().type();
            return new Column(name, type, new Column.Origin(SourceColumn.FAMILY, spelled));
        } catch (SQLException failure) {
            if (PostgresErrors.isMisfit(failure) || PostgresErrors.isMissing(failure)) {
                throw Refusals.notAType("PostgreSQL", name, declaration);
            }
            throw failure;
        }
    }

    /** Before version 17 only a result's description tells the modifier, and JDBC does not pass it on. */
    private static int modifier(Session session, String declaration) throws SQLException {
        AtomicInteger modifier = new AtomicInteger(-1);
        QueryExecutor executor = session.driver().getQueryExecutor();
        executor.execute(
                executor.createSimpleQuery("SELECT CAST(NULL AS " + declaration + "\n) WHERE false"),
                null,
                new ResultHandlerBase() {
                    @Override
                    public void handleResultRows(
                            Query query, Field[] fields, List<Tuple> rows, @Nullable ResultCursor cursor) {
                        modifier.set(fields[0].getMod());
                    }

                    @Override
                    public void handleWarning(SQLWarning warning) {}
                },
                0,
                0,
                QueryExecutor.QUERY_ONESHOT | QueryExecutor.QUERY_SUPPRESS_BEGIN);
        return modifier.get();
    }
}
