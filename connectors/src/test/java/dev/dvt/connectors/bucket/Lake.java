package dev.dvt.connectors.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.Engines;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An output of files: its tables through the connector, and its objects around it. */
public record Lake(Workbench bench) {
    private static final AtomicLong CLOCK = new AtomicLong(1000);

    public Bucket bucket() {
        Output output = bench.database().output();
        return ((BucketEngine) Engines.require(output)).bucket(output);
    }

    public static Address model(String format, @Nullable String path, boolean appended, String... partitionBy) {
        boolean plain = path == null && !appended && partitionBy.length == 0;
        return new Address(
                "lake",
                new Relation(null, null, "stock"),
                format,
                plain ? null : new Address.Filing(path, List.of(partitionBy), appended));
    }

    /** A new run's load, later than all before it, and based on what stands if it has a delta. */
    public Load load(Address address, Data data, @Nullable Delta delta) {
        long tick = CLOCK.incrementAndGet();
        Standing basis = delta == null
                ? null
                : bench.target().standing(address, new Step()).orElseThrow();
        return new Load(
                address,
                bench.target().landings(address, data.columns()),
                "run" + tick,
                tick,
                List.of(),
                basis,
                delta,
                Hooks.NONE);
    }

    public Publication land(Address address, String query) {
        Data data = bench.data(query);
        return bench.publish(load(address, data, null), data, Feed.DUCK);
    }

    public List<String> read(Address address, Filter filter, String... columns) {
        SourceTable table = bench.connector().table(address, new Step());
        List<String> names =
                columns.length == 0 ? table.columns().stream().map(Column::name).toList() : List.of(columns);
        return bench.rows(bench.extract(table, new Scan(names, filter, Scan.Chunking.AUTOMATIC, 1)));
    }

    public List<String> read(Address address) {
        return read(address, Filter.EVERY_ROW);
    }

    public void write(String key, String text) {
        bucket().put(key, text.getBytes(UTF_8));
    }

    /** Writes a file as DuckDB does, with the options of its COPY. */
    public void write(String key, String query, String options) {
        Path file = bench.database().output().projectDirectory().resolve(bench.newName());
        bench.execute("COPY (" + query + ") TO " + Duck.literal(file.toString()) + " (" + options + ")");
        bucket().upload(key, file);
    }

    /** All keys, sorted, with {@code *} for what is random in a name. */
    public List<String> keys() {
        return bucket().list("", Depth.ALL).stream()
                .map(key -> key.replaceAll("dvt-[\\p{XDigit}-]+|\\p{XDigit}{16}_\\p{XDigit}{64}", "*"))
                .sorted()
                .toList();
    }
}
