package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.DeltaSql;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Applies a delta. SQLite has no hash join, so one side always gets or has an index on the whole key. */
final class TableDelta extends DeltaSql {
    /** Kinds whose equal values other programs may spell in other ways than DVT does. */
    private static final Set<Kind> SPELLED = Set.of(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.UUID);

    private final Session session;
    private final String name;
    private final boolean indexed;

    TableDelta(Session session, Load load) throws SQLException {
        super(
                Session.NAMING,
                load,
                "main." + Session.NAMING.quote(load.address().relation().name()),
                Stage.TABLE);
        this.session = session;
        name = load.address().relation().name();
        indexed = hasKeyIndex();
    }

    void run() throws SQLException {
        for (Landing key : keys()) {
            requireComparable(key);
        }
        Stage.requirePrimaryKeys(session, load);
        if (!delta.key().isEmpty()) {
            session.execute(delta.key().stream()
                    .map(naming::quote)
                    .collect(joining(", ", "CREATE INDEX " + staging + "_key ON " + Stage.NAME + " (", ")")));
            session.execute("ANALYZE " + staging);
        }
        for (String statement : statements()) {
            session.execute(statement);
        }
    }

    private void requireComparable(Landing key) throws SQLException {
        Kind kind = key.delivered().kind();
        if (kind == Kind.INTERVAL) {
            throw incomparable(key, "SQLite cannot tell that 1 day is 24 hours", "use the column's epoch() in the key");
        }
        boolean foreign = load.basis() != null && load.basis().publication() == null;
        if (foreign
                && SPELLED.contains(kind)
                && !Survey.fits(
                        session,
                        table,
                        key.name(),
                        Readings.candidates(key.declaration(), true).getFirst())) {
            throw incomparable(key, "another program has spelled its values", "run once with --full-refresh");
        }
    }

    private DvtException incomparable(Landing key, String reason, String hint) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING,
                "Cannot match a key of " + load.address() + ", " + reason + ": " + key.name(),
                hint);
    }

    /** Whether the key is the rowid, or the start of an index that compares bytes. */
    private boolean hasKeyIndex() throws SQLException {
        Set<String> key = Set.copyOf(delta.key());
        List<String> rowid = session.query(
                "SELECT name FROM pragma_table_info(?, 'main') WHERE pk > 0 AND NOT EXISTS ("
                        + "SELECT 1 FROM pragma_index_list(?, 'main') WHERE origin = 'pk')",
                row -> row.getString(1),
                name,
                name);
        for (String index : session.query(
                "SELECT name FROM pragma_index_list(?, 'main') WHERE NOT partial", row -> row.getString(1), name)) {
            List<String> leading = session.query(
                    "SELECT name FROM pragma_index_xinfo(?, 'main') WHERE seqno < ? AND name IS NOT NULL AND upper(coll) = 'BINARY'",
                    row -> row.getString(1),
                    index,
                    key.size());
            if (key.equals(Set.copyOf(leading))) {
                return true;
            }
        }
        return key.equals(Set.copyOf(rowid));
    }

    /** The plus sign keeps the planner off an index on a part of the key, and from building one on the large side. */
    @Override
    protected String same(Landing key, String standing, String staged) {
        return (indexed ? "" : "+") + standing + " COLLATE BINARY IS " + staged;
    }

    /** OR ABORT overrides a constraint that would ignore or replace rows. */
    @Override
    protected String updateMatched() {
        return super.updateMatched().replaceFirst("UPDATE", "UPDATE OR ABORT");
    }

    @Override
    protected String insertInto(String columns) {
        return super.insertInto(columns).replaceFirst("INSERT", "INSERT OR ABORT");
    }

    /** Without an index, NOT EXISTS would scan the table once for each staged row. */
    @Override
    protected String unmatched() {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(alias -> !indexed
                        && load.landings().stream()
                                .noneMatch(column -> column.name().equalsIgnoreCase(alias)))
                .findFirst()
                .map(alias -> NEW + "." + alias)
                .map(id -> id + " NOT IN (SELECT " + id + " FROM " + table + " AS " + OLD + " CROSS JOIN " + staging
                        + " AS " + NEW + " ON " + match() + ")")
                .orElseGet(super::unmatched);
    }
}
