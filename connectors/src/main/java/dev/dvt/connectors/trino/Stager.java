package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Brings rows to where Trino can read them. DuckDB first writes them to a local Parquet file, and checks each value. A
 * few rows then go in the statement that publishes. More go to the staging bucket, or else into a table by INSERT.
 */
final class Stager {
    /**
     * Rows that Trino can read.
     *
     * @param from a table or subquery whose columns are named by position, and cast to their declarations
     * @param name of what was created for them; null if nothing was
     */
    record Source(String from, long rows, @Nullable TableName name) {}

    private static final int MOST_INLINE_VALUES = 500;
    private static final int MOST_INSERT_VALUES = 10_000;

    /** Trino takes a million characters in a statement. */
    private static final int MOST_CHARACTERS = 900_000;

    private static final String FOLDER = Naming.RESERVED_PREFIX + "staging/";

    private final Server server;
    private final Duck duck;
    private final Supplier<Optional<Bucket>> staging;
    private @Nullable Bucket opened;

    Stager(Server server, Duck duck, Supplier<Optional<Bucket>> staging) {
        this.server = server;
        this.duck = duck;
        this.staging = staging;
    }

    private synchronized Optional<Bucket> bucket() {
        if (opened == null) {
            opened = staging.get().orElse(null);
        }
        return Optional.ofNullable(opened);
    }

    Source stage(TableName target, Load load, Rows rows, Session session) {
        return (rows instanceof TrinoRows own ? own.queryOn(server) : Optional.<String>empty())
                .map(query -> runInPlace(query, target.sibling(newName(target, load)), load, session))
                .orElseGet(() -> bring(target, load, rows, session));
    }

    /** Into a table of its own, since the record of a publish holds its count of rows, and a failure must come before it. */
    private Source runInPlace(String query, TableName name, Load load, Session session) {
        String values = IntStream.range(0, load.landings().size())
                .mapToObj(index -> "CAST(" + Query.columnName(index) + " AS "
                        + load.landings().get(index).declaration() + ") AS " + Batches.fieldName(index))
                .collect(joining(", "));
        try {
            long count = session.create(
                    name, "CREATE TABLE " + name.sql() + " AS SELECT " + values + " FROM (" + query + ")");
            session.step().addRows(count);
            return new Source(name.sql(), count, name);
        } catch (RuntimeException failure) {
            remove(name, session);
            throw failure;
        }
    }

    private Source bring(TableName target, Load load, Rows rows, Session session) {
        Optional<Bucket> bucket = bucket();
        String catalog = bucket.isPresent() ? hiveCatalog(session) : target.catalog();
        List<Session.Field> fields = IntStream.range(0, load.landings().size())
                .mapToObj(index -> new Session.Field(
                        Batches.fieldName(index),
                        Carriers.type(load.landings().get(index).delivered())))
                .toList();
        try (Scratch scratch = Scratch.create(Path.of(System.getProperty("java.io.tmpdir")))) {
            Path file = scratch.file("rows.parquet");
            long count = write(load.landings(), rows, file, session);
            if (count * fields.size() <= MOST_INLINE_VALUES) {
                List<String> batches = new ArrayList<>();
                eachBatch(file, fields, session, batches::add);
                if (batches.size() < 2 && batches.stream().allMatch(batch -> batch.length() < MOST_CHARACTERS / 4)) {
                    return new Source(inline(batches, fields), count, null);
                }
            }
            TableName name = new TableName(catalog, target.schema(), newName(target, load));
            Source source = new Source(name.sql(), count, name);
            String create = fields.stream()
                    .map(field -> field.name() + " " + field.type().sql())
                    .collect(joining(", ", "CREATE TABLE " + name.sql() + " (", ")"));
            try {
                if (bucket.isPresent()) {
                    upload(bucket.get(), file, name, create, session);
                } else {
                    session.step()
                            .note("loading " + load.address() + " by INSERT, which is slow; set staging on the output");
                    session.create(name, create);
                    eachBatch(file, fields, session, values -> insert(name, values, fields, load, session));
                }
                return source;
            } catch (RuntimeException failure) {
                remove(name, session);
                throw failure;
            }
        }
    }

    /** The name tells how old its rows are, so that a later load knows which others can no longer publish. */
    private static String newName(TableName target, Load load) {
        return prefix(target) + load.extractedAt() + "_"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    private static String prefix(TableName target) {
        return Naming.RESERVED_PREFIX + target.hash() + "_";
    }

    private long write(List<Landing> landings, Rows rows, Path file, Session session) {
        String values = IntStream.range(0, landings.size())
                .mapToObj(index -> new Carriers(landings.get(index).name())
                                .stage(
                                        "source." + Batches.fieldName(index),
                                        landings.get(index).delivered())
                        + " AS " + Batches.fieldName(index))
                .collect(joining(", "));
        try (DuckSession local = duck.session(session.step())) {
            return local.consume(
                    session.action(),
                    rows,
                    query -> "COPY (SELECT " + values + " FROM (" + query + ") AS source) TO "
                            + Duck.literal(file.toString())
                            + " (FORMAT parquet, USE_TMP_FILE false, PRESERVE_ORDER false)");
        }
    }

    /** Iceberg reads only its own files, so a Hive catalog reads these. */
    private String hiveCatalog(Session session) {
        List<String> hives = server.catalogs(session).entrySet().stream()
                .filter(catalog -> catalog.getValue().equals("hive"))
                .map(Map.Entry::getKey)
                .filter(name -> server.output()
                        .text("staging_catalog")
                        .map(name::equalsIgnoreCase)
                        .orElse(true))
                .toList();
        if (hives.size() != 1) {
            throw server.output()
                    .invalid(
                            "staging needs one Hive catalog to read the bucket, and finds: " + hives,
                            "name one in staging_catalog, or remove staging");
        }
        return hives.getFirst();
    }

    /** The file comes before its table and goes after it, so that a listing of the bucket finds every leftover. */
    private static void upload(Bucket bucket, Path file, TableName name, String create, Session session) {
        bucket.upload(key(name), file);
        String location = bucket.location() + "/" + FOLDER + name.table();
        session.create(
                name, create + " WITH (format = 'PARQUET', external_location = " + Literals.text(location) + ")");
    }

    private static String key(TableName name) {
        return FOLDER + name.table() + "/rows.parquet";
    }

    private static String inline(List<String> batches, List<Session.Field> fields) {
        String names = fields.stream().map(Session.Field::name).collect(joining(", "));
        return batches.isEmpty()
                ? fields.stream()
                        .map(field -> "NULL AS " + field.name())
                        .collect(joining(", ", "(SELECT ", " WHERE false)"))
                : "(SELECT * FROM (VALUES " + batches.getFirst() + ") AS batch (" + names + "))";
    }

    private static void insert(TableName name, String values, List<Session.Field> fields, Load load, Session session) {
        if (values.length() > MOST_CHARACTERS) {
            throw new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    "Cannot load " + load.address() + " by INSERT, a row has more characters than Trino takes: "
                            + values.length(),
                    "set staging on the output");
        }
        session.execute("INSERT INTO " + name.sql() + " SELECT * FROM " + inline(List.of(values), fields));
    }

    /** Hands over the rows as lists for VALUES, each small enough for a statement unless it is a single row. */
    private void eachBatch(Path file, List<Session.Field> fields, Session session, Consumer<String> consumer) {
        List<Column> columns = fields.stream().map(Session.Field::column).toList();
        String query = "FROM read_parquet(" + Duck.pathLiteral(file) + ", hive_partitioning = false)";
        List<String> pending = new ArrayList<>();
        int length = 0;
        try (Rows rows = new DuckRows(duck, session.action(), query, columns, new Step(), () -> {})) {
            Rows.Slice slice = rows.slices().getFirst();
            for (VectorSchemaRoot next = slice.next(); next != null; next = slice.next()) {
                for (String row : literals(next, fields)) {
                    if (!pending.isEmpty()
                            && (length + row.length() > MOST_CHARACTERS
                                    || pending.size() * fields.size() >= MOST_INSERT_VALUES)) {
                        consumer.accept(String.join(",", pending));
                        pending.clear();
                        length = 0;
                    }
                    pending.add(row);
                    length += row.length() + 1;
                }
            }
        }
        if (!pending.isEmpty()) {
            consumer.accept(String.join(",", pending));
        }
    }

    /** Closes the batch. */
    private static List<String> literals(VectorSchemaRoot batch, List<Session.Field> fields) {
        try (batch) {
            return IntStream.range(0, batch.getRowCount())
                    .mapToObj(row -> IntStream.range(0, fields.size())
                            .mapToObj(column -> Literals.of(
                                    batch.getVector(column).getObject(row),
                                    fields.get(column).type()))
                            .collect(joining(",", "ROW(", ")")))
                    .toList();
        }
    }

    /** Never fails, since a later load of the table removes what stays. */
    void remove(TableName name, Session session) {
        try {
            session.detached().execute("DROP TABLE IF EXISTS " + name.sql());
            bucket().ifPresent(bucket -> bucket.delete(List.of(key(name))));
        } catch (DvtException failure) {
            LoggerFactory.getLogger(Stager.class).info("Cannot remove staging table {}", name, failure);
        }
    }

    /**
     * Removes what was staged for the table from rows no newer than these. It never fails.
     *
     * @param beside whether to look beside the table although there is a bucket, which takes a query
     */
    void sweep(TableName target, long extractedAt, boolean beside, Session session) {
        Pattern staged = Pattern.compile(prefix(target) + "(\\d{1,18})_\\p{XDigit}+");
        try {
            List<TableName> found = new ArrayList<>();
            if (beside || bucket().isEmpty()) {
                session.tablesBeside(target).forEach(name -> found.add(target.sibling(name)));
            }
            for (String key : bucket().map(files -> files.list(FOLDER + prefix(target), Bucket.Depth.ALL))
                    .orElse(List.of())) {
                found.add(new TableName(hiveCatalog(session), target.schema(), key.split("/", -1)[1]));
            }
            for (TableName name : found) {
                Matcher parts = staged.matcher(name.table());
                if (parts.matches() && Long.parseLong(parts.group(1)) <= extractedAt) {
                    remove(name, session);
                }
            }
        } catch (DvtException failure) {
            LoggerFactory.getLogger(Stager.class).info("Cannot sweep the staging of {}", target, failure);
        }
    }
}
