package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.message.ClientMessage;
import org.mariadb.jdbc.message.client.CommandConstants;
import org.mariadb.jdbc.message.client.QueryPacket;

/** Fills an empty table that has no indexes, and proves that every value arrived unchanged. */
record Loader(Session session, Load load, TableName table) {
    /** As much as the driver sends in one packet. */
    private static final int CHUNK_BYTES = 1 << 16;

    /** Well within the smallest default of max_allowed_packet. */
    private static final int INSERT_BYTES = 1 << 19;

    private static final Set<Integer> LOCAL_DATA_FORBIDDEN = Set.of(1148, 3948, 4166);

    /** Types that would take a binary string for their internal form, or reject it. */
    private static final Set<String> NEED_CHARACTERS = Set.of("json", "uuid", "inet4", "inet6");

    /** Returns the number of rows. */
    long fill(Rows rows) throws SQLException {
        try (RowEncoder encoder = new RowEncoder(load.landings(), rows, session.step())) {
            // With nothing to check these only let MariaDB build the empty table page by page, with no undo for each
            // row.
            session.execute("SET unique_checks = 0, foreign_key_checks = 0");
            long stored;
            try {
                stored = stream(encoder);
            } catch (SQLException failure) {
                if (!LOCAL_DATA_FORBIDDEN.contains(failure.getErrorCode()) || encoder.rows() > 0) {
                    throw failure;
                }
                session.step()
                        .note("Loading " + load.address()
                                + " by INSERT, which is slower, as the server has local_infile off");
                stored = insert(encoder);
            }
            session.execute("SET unique_checks = 1, foreign_key_checks = 1");
            if (stored != encoder.rows()) {
                throw new DvtException(
                        ErrorCode.VERIFY_FAILED,
                        "Cannot load " + load.address() + ", the server stored " + stored + " rows of "
                                + encoder.rows(),
                        Errors.hint(ErrorCode.VERIFY_FAILED));
            }
            return stored;
        }
    }

    /** Has the server fill the table from a query. At REPEATABLE READ that would lock the rows that it reads. */
    long select(String query) throws SQLException {
        session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        long stored = session.execute("INSERT INTO " + table.sql() + " (" + columnList(load) + ") " + query);
        requireNoWarning();
        session.step().addRows(stored);
        return stored;
    }

    private long stream(RowEncoder encoder) throws SQLException {
        Lines lines = new Lines(encoder);
        try {
            long stored = session.execute(new QueryPacket(loadSql(), lines));
            requireNoWarning();
            return stored;
        } finally {
            lines.rethrow();
        }
    }

    /** The binary character set lets text and bytes share the stream. The columns still check their UTF-8. */
    private String loadSql() {
        List<String> fields = new ArrayList<>();
        List<String> assignments = new ArrayList<>();
        for (Landing landing : load.landings()) {
            String field = TableName.quote(landing.name());
            if (NEED_CHARACTERS.contains(landing.declaration())) {
                String variable = "@v" + fields.size();
                assignments.add(field + " = CONVERT(" + variable + " USING utf8mb4)");
                field = variable;
            }
            fields.add(field);
        }
        return "LOAD DATA LOCAL INFILE 'rows' INTO TABLE " + table.sql() + " CHARACTER SET binary ("
                + String.join(", ", fields) + ")"
                + (assignments.isEmpty() ? "" : " SET " + String.join(", ", assignments));
    }

    private long insert(RowEncoder encoder) throws SQLException {
        byte[] head = ("INSERT INTO " + table.sql() + " (" + columnList(load) + ") VALUES ").getBytes(UTF_8);
        long packetLimit = session.number("SELECT @@max_allowed_packet");
        TextBuffer out = encoder.out();
        long stored = 0;
        while (encoder.hasNext()) {
            out.clear();
            out.add(head);
            encoder.writeTuple();
            while (out.length() < INSERT_BYTES && encoder.hasNext()) {
                out.add(',');
                encoder.writeTuple();
            }
            // The server would hang up, which looks like a fault worth retrying.
            if (out.length() >= packetLimit) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot load " + load.address() + ", a row is too large for max_allowed_packet: " + packetLimit,
                        "raise max_allowed_packet, or turn local_infile on");
            }
            stored += session.execute(new RawStatement(out));
            requireNoWarning();
        }
        return stored;
    }

    static String columnList(Load load) {
        return load.landings().stream()
                .map(landing -> TableName.quote(landing.name()))
                .collect(joining(", "));
    }

    /** LOAD DATA LOCAL stores what it can of a bad value, and only warns. The warning names the column. */
    private void requireNoWarning() throws SQLException {
        if (session.driver().getContext().getWarning() > 0) {
            List<String> warnings = session.query("SHOW WARNINGS LIMIT 1", row -> row.getString("Message"));
            throw new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    "Cannot load " + load.address() + ", the server would change a value: "
                            + String.join("", warnings)
                                    .replace(
                                            table.name(),
                                            load.address().relation().name()),
                    Errors.hint(ErrorCode.UNLANDABLE_VALUE));
        }
    }

    /** A statement whose bytes need not be valid UTF-8. */
    private record RawStatement(TextBuffer sql) implements ClientMessage {
        @Override
        public int encode(Writer writer, Context context) throws IOException {
            writer.initPacket();
            writer.writeByte(CommandConstants.COM_QUERY);
            writer.writeBytes(sql.bytes(), 0, sql.length());
            writer.flush();
            return 1;
        }
    }

    /** The file that the server asks for. A failure ends it early, which keeps the connection fit for cleaning up. */
    private static final class Lines extends InputStream {
        private final RowEncoder encoder;
        private int position;
        private @Nullable RuntimeException failure;

        Lines(RowEncoder encoder) {
            this.encoder = encoder;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int offset, int wanted) {
            TextBuffer out = encoder.out();
            if (position == out.length()) {
                refill(out);
            }
            int count = Math.min(wanted, out.length() - position);
            System.arraycopy(out.bytes(), position, target, offset, count);
            position += count;
            return out.length() == 0 ? -1 : count;
        }

        private void refill(TextBuffer out) {
            position = 0;
            out.clear();
            try {
                // Stopping short lets the last line share the packet.
                while (failure == null && out.length() < CHUNK_BYTES * 15 / 16 && encoder.hasNext()) {
                    encoder.writeLine();
                }
            } catch (RuntimeException stopped) {
                failure = stopped;
                out.clear();
            }
        }

        void rethrow() {
            if (failure != null) {
                throw failure;
            }
        }
    }
}
