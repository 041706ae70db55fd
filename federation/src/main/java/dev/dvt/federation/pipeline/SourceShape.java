package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.store.Store;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A source table's columns, as they were at one moment.
 *
 * @param recordedAt in microseconds since 1970
 */
public record SourceShape(String source, Address address, long recordedAt, List<Landed.Declared> columns) {
    private static final String KEY = "shapes/";

    public static SourceShape read(String source, Address address, Connections connections, Step step) {
        List<Landed.Declared> columns =
                connections.connector(address.connection()).table(address, step).columns().stream()
                        .map(column -> new Landed.Declared(column.name(), declaration(column)))
                        .toList();
        return new SourceShape(source, address, Extraction.nowMicros(), columns);
    }

    /** The column's type in its engine's words, or else in DuckDB's. */
    public static String declaration(Column column) {
        Column.Origin origin = column.origin();
        if (origin != null && !origin.declaration().isBlank()) {
            return origin.declaration();
        }
        return column.type().kind() == Kind.WIDE_DECIMAL
                ? "NUMERIC"
                : column.type().sql();
    }

    public static List<SourceShape> all(Store store, String project) {
        return store.list(KEY + project).stream()
                .flatMap(key -> store.get(key, SourceShape.class).stream())
                .sorted(Comparator.comparing(SourceShape::source)
                        .thenComparing(shape -> shape.address().connection()))
                .toList();
    }

    /** A source has a record for each output that it was read on, since {@code --target} may move it. */
    public static Optional<SourceShape> recorded(Store store, String project, String source, Address address) {
        return store.get(key(project, source, address), SourceShape.class);
    }

    public void save(Store store, String project) {
        store.put(key(project, source, address), this);
    }

    public void forget(Store store, String project) {
        store.delete(key(project, source, address));
    }

    /** One sentence for each way in which the later shape differs. */
    public List<String> drift(SourceShape later) {
        Map<String, String> remaining = new LinkedHashMap<>();
        later.columns.forEach(column -> remaining.put(column.name(), column.declaration()));
        List<String> drift = new ArrayList<>();
        for (Landed.Declared column : columns) {
            String now = remaining.remove(column.name());
            if (!column.declaration().equals(now)) {
                drift.add("column " + column.name() + " was " + column.declaration() + ", and is "
                        + (now == null ? "gone" : now));
            }
        }
        remaining.forEach((name, declaration) -> drift.add("column " + name + " is new, and is " + declaration));
        return drift.isEmpty() && !columns.equals(later.columns) ? List.of("the columns are in another order") : drift;
    }

    private static String key(String project, String source, Address address) {
        return KEY + project + "/" + Naming.hash(Json.write(List.of(source, address.connection())));
    }
}
