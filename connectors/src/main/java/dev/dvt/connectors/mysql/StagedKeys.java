package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a delta's staging table has besides its rows, so that a key is found in it at once. MariaDB has no hash join by
 * default, and an index holds only the start of a string: strings, and parts beyond an index's limit, share one hash.
 */
record StagedKeys(List<Landing> parts) {
    static final String INDEX = Naming.RESERVED_PREFIX + "key";
    static final String HASH = Naming.RESERVED_PREFIX + "hash";
    /** Set in the rows of a merge that have found their match. */
    static final String MATCHED = Naming.RESERVED_PREFIX + "matched";

    private static final int MAX_INDEXED_PARTS = 15;
    private static final Pattern COMPARES_EXACTLY =
            Pattern.compile("[a-z]*(?<!po)int|decimal|float|double|year|date|time|datetime|timestamp");

    /** Has no parts unless the load matches rows by key. */
    static StagedKeys of(Load load) {
        List<String> names = load.delta() == null ? List.of() : load.delta().key();
        return new StagedKeys(load.landings().stream()
                .filter(landing -> names.contains(landing.name()))
                .toList());
    }

    /** The definitions that follow the load's own columns. */
    Stream<String> extraColumns() {
        return parts.isEmpty() ? Stream.empty() : Stream.of(HASH + " bigint NULL", MATCHED + " tinyint NULL");
    }

    /** Call once the table is filled. */
    void index(Session session, TableName staging) throws SQLException {
        List<String> columns = new ArrayList<>(
                indexed().stream().map(part -> TableName.quote(part.name())).toList());
        Optional<String> hash = hash(staging.sql());
        if (hash.isPresent()) {
            session.execute("UPDATE " + staging.sql() + " SET " + HASH + " = " + hash.get());
            columns.add(HASH);
        }
        if (!columns.isEmpty()) {
            session.execute(
                    "ALTER TABLE " + staging.sql() + " ADD KEY " + INDEX + " (" + String.join(", ", columns) + ")");
        }
    }

    /** The hash of a row of the aliased table; empty if every part is in the index itself. */
    Optional<String> hash(String alias) {
        List<Landing> indexed = indexed();
        List<String> hashes = parts.stream()
                .filter(part -> !indexed.contains(part))
                .map(part -> "COALESCE(CRC32(" + hashed(part, alias + "." + TableName.quote(part.name())) + "), 'N')")
                .toList();
        return hashes.isEmpty()
                ? Optional.empty()
                : Optional.of("CRC32(CONCAT_WS(',', " + String.join(", ", hashes) + "))");
    }

    /** Adding zero takes the sign from a negative zero. */
    private static String hashed(Landing part, String column) {
        return comparesExactly(part) ? column + " + 0" : exact(part, column);
    }

    /** The column in a form whose equality is DuckDB's. */
    static String exact(Landing part, String column) {
        if (comparesExactly(part)) {
            return column;
        }
        return part.delivered().kind() == Kind.BLOB || part.declaration().startsWith("bit")
                ? "CAST(" + column + " AS BINARY)"
                : FilterRules.utf8Bytes(column);
    }

    static boolean comparesExactly(Landing part) {
        return COMPARES_EXACTLY
                .matcher(Declaration.parse(part.declaration()).base())
                .matches();
    }

    private List<Landing> indexed() {
        return parts.stream()
                .filter(StagedKeys::comparesExactly)
                .limit(MAX_INDEXED_PARTS)
                .toList();
    }
}
