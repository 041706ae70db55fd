package dev.dvt.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.MergedSlices;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Kind;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Writes batches into the staging table, many rows to a statement. */
final class Inserter {
    /** Gives the long, double, string or bytes to store for a cell that is not NULL. */
    private interface Encoder {
        Object stored(FieldVector vector, int row);
    }

    private static final int PARAMETERS_PER_STATEMENT = 512;

    private static final Pattern NUMBER = Pattern.compile("\\s*-?\\d[\\d.eE+-]*\\s*");
    private static final Pattern SMALL_INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");

    private Inserter() {}

    /** Returns how many rows there were. */
    static long insertAll(Session session, Load load, Rows rows) throws SQLException {
        Encoder[] encoders = load.landings().stream()
                .map(landing -> guarded(load.address(), landing))
                .toArray(Encoder[]::new);
        int group = Math.max(1, PARAMETERS_PER_STATEMENT / encoders.length);
        long count = 0;
        try (PreparedStatement many = prepare(session, encoders.length, group);
                PreparedStatement one = prepare(session, encoders.length, 1);
                MergedSlices slices = new MergedSlices(rows)) {
            session.execute("BEGIN");
            for (VectorSchemaRoot next = slices.next(); next != null; next = slices.next()) {
                try (VectorSchemaRoot batch = next) {
                    session.step().throwIfCancelled();
                    int row = 0;
                    for (; row + group <= batch.getRowCount(); row += group) {
                        insert(many, encoders, batch, row, group);
                    }
                    for (; row < batch.getRowCount(); row++) {
                        insert(one, encoders, batch, row, 1);
                    }
                    count += batch.getRowCount();
                }
            }
        }
        session.execute("COMMIT");
        return count;
    }

    private static PreparedStatement prepare(Session session, int columns, int rows) throws SQLException {
        String row = "(" + String.join(",", Collections.nCopies(columns, "?")) + ")";
        // OR FAIL spares each statement a journal of its own; a stage that fails is thrown away whole.
        return session.connection()
                .prepareStatement("INSERT OR FAIL INTO " + Stage.TABLE + " VALUES "
                        + String.join(",", Collections.nCopies(rows, row)));
    }

    private static void insert(
            PreparedStatement statement, Encoder[] encoders, VectorSchemaRoot batch, int first, int rows)
            throws SQLException {
        for (int column = 0; column < encoders.length; column++) {
            FieldVector vector = batch.getVector(column);
            for (int offset = 0; offset < rows; offset++) {
                int row = first + offset;
                statement.setObject(
                        offset * encoders.length + column + 1,
                        vector.isNull(row) ? null : encoders[column].stored(vector, row));
            }
        }
        statement.executeUpdate();
    }

    /** Under a user's own declaration, such as DECIMAL(30,10) or JSON, SQLite would round digits that it gets as text. */
    private static Encoder guarded(Address address, Landing landing) {
        Encoder encoder = encoder(address, landing);
        Kind kind = landing.delivered().kind();
        if (!Set.of(Kind.DECIMAL, Kind.WIDE_DECIMAL, Kind.JSON).contains(kind)
                || !Declarations.convertsText(landing.declaration())) {
            return encoder;
        }
        return (vector, row) -> {
            Object stored = encoder.stored(vector, row);
            if (stored instanceof String text
                    && NUMBER.matcher(text).matches()
                    && !SMALL_INTEGER.matcher(text).matches()) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot land column " + landing.name() + " of " + address + ", as " + landing.declaration()
                                + " SQLite would change: " + text,
                        "declare it as " + (kind == Kind.JSON ? "JSON TEXT" : "DECIMAL BLOB"));
            }
            return stored;
        };
    }

    private static Encoder encoder(Address address, Landing landing) {
        Kind kind = landing.delivered().kind();
        return switch (kind) {
            case BOOLEAN -> (vector, row) -> (long) ((BitVector) vector).get(row);
            case TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER ->
                (vector, row) -> ((BaseIntVector) vector).getValueAsLong(row);
            case UBIGINT ->
                (vector, row) -> {
                    long bits = ((UInt8Vector) vector).get(row);
                    return bits >= 0 ? (Object) bits : Long.toUnsignedString(bits);
                };
            case FLOAT, DOUBLE ->
                (vector, row) -> {
                    double value = ((FloatingPointVector) vector).getValueAsDouble(row);
                    if (Double.isNaN(value)) {
                        throw new DvtException(
                                ErrorCode.UNLANDABLE_VALUE,
                                "Cannot land column " + landing.name() + " of " + address
                                        + ", SQLite would turn a value into NULL: NaN",
                                "replace it in the model, or cast the column to VARCHAR");
                    }
                    return value;
                };
            case DECIMAL -> (vector, row) -> Decimals.stored((DecimalVector) vector, row);
            case HUGEINT, UHUGEINT, WIDE_DECIMAL -> (vector, row) -> Decimals.stored(text(vector, row));
            case TEXT, UUID, JSON, TIMETZ, INTERVAL -> Inserter::text;
            case BLOB -> (vector, row) -> ((VarBinaryVector) vector).get(row);
            case DATE -> (vector, row) -> IsoText.format(kind, ((DateDayVector) vector).get(row));
            case TIME -> (vector, row) -> IsoText.format(kind, ((TimeMicroVector) vector).get(row));
            case TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ ->
                (vector, row) -> IsoText.format(kind, ((TimeStampVector) vector).get(row));
            case LIST, STRUCT, MAP ->
                throw new IllegalArgumentException("Nested values are delivered as JSON: " + landing);
        };
    }

    private static String text(FieldVector vector, int row) {
        return new String(((VarCharVector) vector).get(row), UTF_8);
    }
}
