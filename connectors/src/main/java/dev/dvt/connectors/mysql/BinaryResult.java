package dev.dvt.connectors.mysql;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.Completion;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Reader;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.ClosableLock;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.Prepare;
import org.mariadb.jdbc.message.ClientMessage;
import org.mariadb.jdbc.message.client.CommandConstants;
import org.mariadb.jdbc.message.server.ErrorPacket;

/**
 * The rows of a prepared statement as the server sends them. It hooks in below the driver's ResultSet, which would
 * allocate for each row and each value; the driver still does the login, TLS and packet framing. Until the last row
 * is read, the connection can do nothing else.
 */
final class BinaryResult implements Completion {
    private static final int FULL_PACKET = 0xFFFFFF;

    private final Session session;
    private final Prepare prepared;
    private final Reader reader;
    private final Context context;
    private final ColumnDecoder[] columns;
    private byte[] row = new byte[4096];
    private boolean warned;

    private BinaryResult(Session session, Prepare prepared, Reader reader, Context context)
            throws IOException, SQLException {
        this.session = session;
        this.prepared = prepared;
        this.reader = reader;
        this.context = context;
        ReadableByteBuf header = new ReadableByteBuf(row(readPacket()));
        int count = header.readIntLengthEncodedNotNull();
        // MariaDB leaves out descriptions that have not changed since the statement was prepared.
        if (context.canSkipMeta() && header.readByte() == 0) {
            columns = prepared.getColumns();
        } else {
            columns = new ColumnDecoder[count];
            for (int index = 0; index < count; index++) {
                columns[index] = context.getColumnDecoderFunction().apply(new ReadableByteBuf(row(readPacket())));
            }
        }
        if (!context.isEofDeprecated()) {
            readPacket();
        }
    }

    static BinaryResult open(Session session, String sql) throws SQLException {
        return (BinaryResult) session.send(new Execute(session, session.prepare(sql)));
    }

    /** Known after the last row. */
    boolean warned() {
        return warned;
    }

    ColumnDecoder column(int index) {
        return columns[index];
    }

    /** Holds the current row: a zero byte, a bitmap of NULLs that starts at its third bit, then the other values. */
    byte[] row() {
        return row;
    }

    private byte[] row(int length) {
        return Arrays.copyOf(row, length);
    }

    /** Reads a row and returns its length, or 0 after the last. */
    int advance() throws SQLException {
        try {
            int length = readPacket();
            if (row[0] == 0) {
                return length;
            }
            // The last packet is either an EOF, or an OK whose two counts take a byte each.
            int warnings = context.isEofDeprecated() ? 5 : 1;
            warned = row[warnings] != 0 || row[warnings + 1] != 0;
            session.release(prepared);
            return 0;
        } catch (IOException broken) {
            throw new SQLException("The connection broke: " + broken.getMessage(), "08000", broken);
        }
    }

    private int readPacket() throws IOException, SQLException {
        int length = 0;
        int part;
        do {
            part = reader.readPacketHeader(false);
            if (length + part > row.length) {
                row = Arrays.copyOf(row, Math.max(length + part, row.length + row.length / 2));
            }
            reader.readFully(row, length, part);
            length += part;
        } while (part == FULL_PACKET);
        if (row[0] == (byte) 0xFF) {
            ErrorPacket error = new ErrorPacket(new ReadableByteBuf(row(length)), context);
            throw new SQLException(error.getMessage(), error.getSqlState(), error.getErrorCode());
        }
        return length;
    }

    private record Execute(Session session, Prepare prepared) implements ClientMessage {
        @Override
        public int encode(Writer writer, Context context) throws IOException {
            writer.initPacket();
            writer.writeByte(CommandConstants.COM_STMT_EXECUTE);
            writer.writeInt(prepared.getStatementId());
            writer.writeByte(0); // No cursor.
            writer.writeInt(1); // One iteration.
            writer.flush();
            return 1;
        }

        @Override
        public Completion readPacket(
                org.mariadb.jdbc.Statement statement,
                int fetchSize,
                long maxRows,
                int concurrency,
                int type,
                boolean closeOnCompletion,
                Reader reader,
                Writer writer,
                Context context,
                ExceptionFactory exceptions,
                ClosableLock lock,
                boolean trace,
                ClientMessage message,
                Consumer<String> redirect)
                throws IOException, SQLException {
            return new BinaryResult(session, prepared, reader, context);
        }
    }
}
