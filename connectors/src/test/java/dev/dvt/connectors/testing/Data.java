package dev.dvt.connectors.testing;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.stream.IntStream;

/** Rows to land: a DuckDB query whose first column is a distinct integer, and the columns as a model would have them. */
public record Data(String query, List<Column> columns) {
    /** The name of the column under test, unusual enough to be looked for in a message. */
    public static final String VALUE = "sample_value";

    /** The columns {@code id}, counting from 0, and {@link #VALUE}, holding each literal and then NULL. */
    static Data of(DataType type, List<String> literals) {
        String query = IntStream.rangeClosed(0, literals.size())
                .mapToObj(id -> "SELECT " + id + " AS id, CAST(" + (id < literals.size() ? literals.get(id) : "NULL")
                        + " AS " + type.sql() + ") AS " + VALUE)
                .collect(joining(" UNION ALL "));
        return new Data(query, List.of(new Column("id", DataType.of(Kind.INTEGER)), new Column(VALUE, type)));
    }
}
