package dev.dvt.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.duck.Duck;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HexFormat;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;

/**
 * Walks a query's cells as they are stored. It goes beneath the driver's result set, which hides each cell's storage
 * class and mends bad text.
 */
final class Cursor implements AutoCloseable {
    private static final int SHOWN_BYTES = 40;

    private final PreparedStatement statement;
    private final DB database;
    private final long handle;
    private final boolean utf8;
    private int column;
    private int storage;
    private long bytesRead;

    Cursor(Session session, String sql) throws SQLException {
        utf8 = session.storesUtf8();
        statement = session.connection().prepareStatement(sql);
        CoreStatement core = (CoreStatement) statement;
        database = core.getDatabase();
        handle = core.pointer.safeRunLong((_, pointer) -> pointer);
    }

    /** Must not be called again once it has returned false. */
    boolean nextRow() throws SQLException {
        int result = database.step(handle);
        if (result != Codes.SQLITE_ROW && result != Codes.SQLITE_DONE) {
            database.throwex(result);
        }
        return result == Codes.SQLITE_ROW;
    }

    /** Moves to a cell of the row, and says whether it holds a value. */
    boolean moveTo(int position) throws SQLException {
        column = position;
        storage = database.column_type(handle, position);
        return storage != Codes.SQLITE_NULL;
    }

    boolean isInteger() {
        return storage == Codes.SQLITE_INTEGER;
    }

    boolean isReal() {
        return storage == Codes.SQLITE_FLOAT;
    }

    boolean isText() {
        return storage == Codes.SQLITE_TEXT;
    }

    boolean isBlob() {
        return storage == Codes.SQLITE_BLOB;
    }

    long integer() throws SQLException {
        return database.column_long(handle, column);
    }

    double real() throws SQLException {
        return database.column_double(handle, column);
    }

    /** A blob's bytes, or else the value as text that loses nothing. Stored text may not be valid UTF-8. */
    byte[] bytes() throws SQLException {
        if (isInteger() || isReal()) {
            return (isInteger() ? Long.toString(integer()) : realText(real())).getBytes(UTF_8);
        }
        byte[] bytes = utf8 || isBlob()
                ? database.column_blob(handle, column)
                : database.column_text(handle, column).getBytes(UTF_8);
        bytesRead += bytes.length;
        return bytes;
    }

    /** How much text and binary data has been fetched so far. */
    long bytesRead() {
        return bytesRead;
    }

    String text() throws SQLException {
        return new String(bytes(), UTF_8);
    }

    private static String realText(double value) {
        boolean plain = Math.abs(value) >= 1e-4 && Math.abs(value) < 1e15;
        return plain ? BigDecimal.valueOf(value).toPlainString() : Double.toString(value);
    }

    /** The start of the value as a literal, for a message. */
    String shown() throws SQLException {
        byte[] bytes = bytes();
        int length = Math.min(bytes.length, SHOWN_BYTES);
        String more = length < bytes.length ? "..." : "";
        if (isBlob() || !Readings.isUtf8(bytes)) {
            return "x'" + HexFormat.of().formatHex(bytes, 0, length) + more + "'";
        }
        String text = new String(bytes, 0, length, UTF_8) + more;
        return isText() ? Duck.literal(text) : text;
    }

    @Override
    public void close() throws SQLException {
        statement.close();
    }
}
