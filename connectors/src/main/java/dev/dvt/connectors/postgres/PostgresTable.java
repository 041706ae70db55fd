package dev.dvt.connectors.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.connectors.sql.Pool;
import dev.dvt.connectors.sql.Sample;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** A table, view, materialized view or foreign table. */
final class PostgresTable implements SourceTable, SqlTable {
    /** Gives the FROM clauses of a read, once its table is locked. */
    interface Sources {
        List<String> split(Session session, Description now, int connections) throws SQLException;
    }

    /** Stands for the size of a row in a table that has never been analysed. */
    private static final int GUESSED_ROW_BYTES = 100;

    private final PostgresQueries engine;
    private final Place place;
    private final Description description;
    private final Tuning tuning;
    private final FilterSql filters;

    PostgresTable(Databases databases, Place place, Description description, Tuning tuning) {
        engine = new PostgresQueries(databases, place.database(), new PostgresDialect(description.utf8()));
        this.place = place;
        this.description = description;
        this.tuning = tuning;
        filters = new FilterSql(Sql.NAMING, name -> description.column(name).rule());
    }

    @Override
    public List<Column> columns() {
        return description.columns().stream().map(SourceColumn::column).toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return filters.fidelity(term);
    }

    Place place() {
        return place;
    }

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    @Override
    public SqlEngine engine() {
        return engine;
    }

    @Override
    public String from() {
        return place.qualified();
    }

    @Override
    public Optional<Value> column(String name, String prefix) {
        SourceColumn source = description.column(name);
        DataType type = source.column().type();
        String quoted = prefix + Sql.NAMING.quote(name);
        String read = source.read().apply(quoted);
        return Optional.of(new Value(
                read.equals(quoted)
                        ? read
                        : "(" + read + (type.kind() == Kind.TEXT ? PostgresDialect.BYTEWISE : "") + ")",
                type));
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return filters.condition(filter, prefix);
    }

    @Override
    public OptionalLong rows() {
        Description.Extent extent = description.extent();
        return description.kind().matches("[vf]")
                ? OptionalLong.empty()
                : OptionalLong.of(extent.rows() > 0 ? extent.rows() : extent.bytes() / GUESSED_ROW_BYTES);
    }

    @Override
    public OptionalLong rows(Filter filter, Step step) {
        try (Session session = place.session(step)) {
            String plan =
                    session.value("EXPLAIN (FORMAT JSON) SELECT FROM " + from() + " WHERE " + condition(filter, ""));
            return OptionalLong.of(
                    Json.read(plan, JsonNode.class).at("/0/Plan/Plan Rows").asLong());
        } catch (SQLException failure) {
            step.throwIfCancelled();
            return OptionalLong.empty();
        }
    }

    /** A negative statistic is a share of the rows. */
    @Override
    public OptionalLong distinct(String column, Step step) {
        OptionalLong rows = rows();
        if (rows.isEmpty()) {
            return rows;
        }
        try (Session session = place.session(step)) {
            List<Double> known = session.query(
                    "SELECT n_distinct FROM pg_stats WHERE n_distinct <> 0 AND schemaname = "
                            + Sql.literal(place.schema()) + " AND tablename = " + Sql.literal(place.name())
                            + " AND attname = " + Sql.literal(column),
                    row -> row.getDouble(1));
            if (!known.isEmpty()) {
                double count = known.getFirst();
                return OptionalLong.of(Math.round(count < 0 ? -count * rows.getAsLong() : count));
            }
            String sql = Sample.query(Sql.NAMING.quote(column) + "::text", from());
            return OptionalLong.of(session.query(sql, Sample::of).getFirst().distinctAmong(rows.getAsLong()));
        } catch (SQLException failure) {
            throw PostgresErrors.reading(place.address(), failure, step);
        }
    }

    @Override
    public Rows read(Scan scan, Step step) {
        List<SourceColumn> columns =
                scan.columns().stream().map(description::column).toList();
        String from = " FROM " + place.qualified() + " WHERE " + filters.condition(scan.filter());
        boolean chunked = !scan.chunking().equals(Scan.Chunking.AUTOMATIC);
        if (chunked && !description.extent().splittable()) {
            step.note("Reading " + place.address() + " in one stream: only a local table that the user may read whole"
                    + " can be split under one snapshot");
        }
        return open(columns, wantedConnections(scan, chunked), step, opening(), (session, now, connections) -> {
            List<String> ranges =
                    description.extent().splittable() && now.extent().splittable()
                            ? new Ranges(session, place, now).split(scan.chunking(), connections)
                            : Ranges.WHOLE;
            return ranges.stream().map(range -> from + " AND " + range).toList();
        });
    }

    /** Types without a max, and text, which goes by its UTF-8 bytes, take the first row in descending order. */
    @Override
    public Optional<Rows> greatest(String name, Step step) {
        SourceColumn column = description.column(name);
        String quoted = Sql.NAMING.quote(name);
        String from = " FROM " + place.qualified();
        UnaryOperator<String> lastBy =
                key -> "(SELECT " + quoted + from + " WHERE " + key + " IS NOT NULL ORDER BY " + key + " DESC LIMIT 1)";
        String value = switch (column.column().type().kind()) {
            case JSON, TIMETZ, INTERVAL, LIST -> null;
            case TEXT -> lastBy.apply("convert_to(" + column.expression() + ", 'UTF8')");
            case BOOLEAN, UUID, BLOB -> lastBy.apply(quoted);
            default -> "(SELECT max(" + quoted + ")" + from + ")";
        };
        return Optional.ofNullable(value)
                .map(query -> open(
                        List.of(column),
                        1,
                        step,
                        opening(),
                        (_, _, _) -> List.of(" FROM (SELECT " + query + " AS " + quoted + ") top")));
    }

    /** @param opening begins the transaction, and locks the table */
    Rows open(List<SourceColumn> columns, int connections, Step step, String opening, Sources splitter) {
        Pool.Reservation reservation = place.pool().reserve(connections, step);
        Session session = null;
        try {
            session = place.session(step);
            Description now = Description.read(session, place, opening);
            requireUnchanged(now);
            List<String> sources = splitter.split(session, now, reservation.connections());
            int slices = Math.min(sources.size(), reservation.connections());
            String snapshot = slices > 1 ? session.value("SELECT pg_export_snapshot()") : "";

            return new PostgresRows(
                    new SharedScan(place, step, sources, snapshot), columns, session, slices, reservation);
        } catch (SQLException | RuntimeException failure) {
            if (session != null) {
                session.close();
            }
            reservation.close();
            throw failure instanceof SQLException refusal
                    ? PostgresErrors.reading(place.address(), refusal, step)
                    : DvtException.from(failure);
        }
    }

    private int wantedConnections(Scan scan, boolean chunked) {
        Description.Extent extent = description.extent();
        if (!extent.splittable()) {
            return 1;
        }
        long worthwhile = extent.scansRanges() ? extent.bytes() / tuning.sliceBytes() : 1;
        return chunked ? scan.maxSlices() : Math.clamp(worthwhile, 1, scan.maxSlices());
    }

    /**
     * Takes the lock before the snapshot, to which a table that was truncated or swapped in between would look empty.
     * LOCK takes no snapshot but serves only tables. Elsewhere a query locks, and the one COPY takes a later snapshot;
     * a materialized view can do without that, because a refresh freezes its rows.
     */
    private String opening() {
        String touch = "SELECT FROM " + place.qualified() + " LIMIT 0;";
        if (!description.extent().splittable()) {
            return "BEGIN READ ONLY;" + touch;
        }
        return SharedScan.BEGIN
                + (description.kind().equals("m")
                        ? touch
                        : "LOCK TABLE " + place.qualified() + " IN ACCESS SHARE MODE;");
    }

    /** The wire does not say what type a value has, so a change since planning must not go unseen. */
    void requireUnchanged(Description now) {
        for (SourceColumn.Stored planned : description.stored()) {
            if (!now.stored().contains(planned)) {
                throw new DvtException(
                        ErrorCode.SOURCE_CHANGED,
                        "Cannot read " + place.address() + ", a column changed while the model ran: " + planned.name(),
                        "run the model again");
            }
        }
    }
}
