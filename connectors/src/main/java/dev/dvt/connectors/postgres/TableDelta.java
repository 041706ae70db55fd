package dev.dvt.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.DeltaSql;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Applies a delta under locks that keep out only writers. */
final class TableDelta extends DeltaSql {
    private final Session session;
    private final Description description;
    private final Set<String> keysWithNull = new HashSet<>();
    private boolean oneScanWillDo;

    TableDelta(Session session, Place place, Load load, StagingTable staging) throws SQLException {
        super(Sql.NAMING, load, place.qualified(), staging.name());
        this.session = session;
        description = Description.read(session, place, "");
    }

    /** Turning row security off makes a policy that would hide a matching row an error. */
    void run() throws SQLException {
        if (!delta.key().isEmpty()) {
            prepareJoin();
        }
        session.execute(
                "SET LOCAL row_security = off;" + String.join(";", statements())
                        + "; SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL row_security = DEFAULT; SET LOCAL enable_nestloop = DEFAULT");
    }

    /** Without an index to probe, a nested loop is quadratic, and stale statistics would let the planner choose one. */
    private void prepareJoin() throws SQLException {
        session.execute(
                "ANALYZE " + staging + delta.key().stream().map(naming::quote).collect(joining(", ", " (", ")")));
        for (String key : delta.key()) {
            if (session.value("SELECT EXISTS (SELECT FROM " + staging + " WHERE num_nulls(" + naming.quote(key)
                            + ") = 1)")
                    .equals("t")) {
                keysWithNull.add(key);
            }
        }
        List<String> indexed = session.query(
                "SELECT attname FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])"
                        + " WHERE indisvalid AND indpred IS NULL AND indrelid = " + Sql.literal(table) + "::regclass",
                row -> row.getString(1));
        if (indexed.stream().noneMatch(name -> delta.key().contains(name) && !keysWithNull.contains(name))) {
            oneScanWillDo = session.value("SET LOCAL enable_nestloop = off;"
                            + " SELECT NOT (relhastriggers OR relhasrules OR relhassubclass) FROM pg_class WHERE oid = "
                            + Sql.literal(table) + "::regclass")
                    .equals("t");
        }
    }

    /** The update tells which rows it matched, which spares a second scan, unless a trigger or a rule may skip some. */
    @Override
    protected List<String> updateAndInsert() {
        return oneScanWillDo
                ? List.of("WITH matched AS (" + updateMatched() + " RETURNING " + NEW + ".ctid AS place) "
                        + insert(" WHERE NOT EXISTS (SELECT FROM matched WHERE matched.place = " + NEW + ".ctid)"))
                : super.updateAndInsert();
    }

    /**
     * The column's own equality, which its indexes serve, is narrowed by that of its text where it is looser, and
     * replaced by it where the type may have none. IS NOT DISTINCT FROM cannot be hashed, but arrays can, and their
     * NULL elements are equal.
     */
    @Override
    protected String same(Landing key, String standing, String staged) {
        SourceColumn.Stored stored = description.stored().stream()
                .filter(column -> column.name().equals(key.name()))
                .findFirst()
                .orElseThrow();
        DataType type = description.column(key.name()).column().type();
        Optional<BaseType> base = BaseType.withOid(stored.oid());
        boolean plainText = stored.deterministic()
                && base.filter(own -> own == BaseType.TEXT || own == BaseType.VARCHAR)
                        .isPresent();
        boolean byText = type.contains(Kind.JSON) || (type.contains(Kind.TEXT) && !plainText);
        String left = byText ? standing + "::text COLLATE \"C\"" : standing;
        String right = byText ? staged + "::text COLLATE \"C\"" : staged;
        if (keysWithNull.contains(key.name())) {
            // Within ARRAY[], a NULL array and an empty one become the same.
            return "ARRAY[" + left + "] = ARRAY[" + right + "]"
                    + (stored.array() ? " AND (" + standing + " IS NULL) = (" + staged + " IS NULL)" : "");
        }
        boolean looser =
                byText && !type.contains(Kind.JSON) && !stored.array() && (base.isPresent() || stored.caseless());
        return (looser ? standing + " = " + staged + " AND " : "") + left + " = " + right;
    }

    /** Before PostgreSQL 16 an anti-join hashes the standing table, where a join hashes the smaller side. */
    @Override
    protected String unmatched() {
        return "NOT EXISTS (SELECT FROM (SELECT " + NEW + ".ctid AS place FROM " + staging + " AS " + NEW + " JOIN "
                + table + " AS " + OLD + " ON " + match() + " OFFSET 0) AS matched WHERE matched.place = " + NEW
                + ".ctid)";
    }

    @Override
    protected String insertInto(String columns) {
        return super.insertInto(columns) + " OVERRIDING SYSTEM VALUE";
    }
}
