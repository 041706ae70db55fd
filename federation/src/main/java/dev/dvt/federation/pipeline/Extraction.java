package dev.dvt.federation.pipeline;

import dev.dvt.federation.compute.Ingest;
import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.types.Column;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Reads one input into a Parquet file of the store, once in a run. */
public record Extraction(Workbench bench, String key, Model.Input input) {
    /** @param startedAt in microseconds since 1970, just before the source's snapshot was taken */
    public record Done(long startedAt, long rows) {}

    private static final int MAX_SLICES = Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 8);

    /** The extracts that this process is writing, so that a second model that needs one waits for it. */
    private static final Set<String> UNDER_WAY = ConcurrentHashMap.newKeySet();

    private static final Duration PATIENCE = Duration.ofMillis(10);

    static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    void requireUnchanged(SourceTable table, Plan.Read read) {
        if (!table.columns().equals(read.columns())) {
            throw new DvtException(
                    ErrorCode.SOURCE_CHANGED,
                    "Cannot read " + input.label() + ", its columns changed while the model ran",
                    "run the model again");
        }
    }

    /** Hands the rows to the reader, and closes them. */
    <T> T read(SourceTable table, Plan.Read read, Scan.Chunking chunking, Step step, Function<Rows, T> reader) {
        String chunkColumn = read.columns().stream()
                .map(Column::name)
                .filter(name -> name.equalsIgnoreCase(chunking.column()))
                .findFirst()
                .orElse(null);
        String connection = input.address().connection();
        Optional<Integer> limit = bench.sharedSources() ? bench.connections().readLimit(connection) : Optional.empty();
        // A lease stands for one connection, so a leased read has one slice.
        Scan scan = new Scan(
                read.wanted(),
                read.filter(),
                new Scan.Chunking(chunkColumn, chunking.rows()),
                limit.isPresent() ? 1 : MAX_SLICES);
        try (ReadLease _ = limit.map(most -> new ReadLease(bench.store(), connection, most, step))
                        .orElse(null);
                Rows rows = table.read(scan, step)) {
            return reader.apply(rows);
        }
    }

    /** @param source reads the rows into the writer that it is given, and returns what that returns */
    void run(ToLongFunction<Function<Rows, Long>> source, Step step) {
        while (!UNDER_WAY.add(key)) {
            step.pause(PATIENCE);
        }
        try {
            bench.store().once(key, Done.class, folder -> {
                long startedAt = nowMicros();
                ParquetFile file = new ParquetFile(folder);
                try (DuckSession session = bench.duck().session(step)) {
                    long count = source.applyAsLong(rows -> file.write(session, "read " + input.label(), rows));
                    step.addBytes(file.bytes());
                    return new Done(startedAt, count);
                }
            });
        } finally {
            UNDER_WAY.remove(key);
        }
    }

    String query(DuckSession session, Plan.Read read) {
        return read.wanted().isEmpty()
                ? Ingest.emptyQuery(read.columns())
                : Ingest.query(
                        session,
                        input.label(),
                        read,
                        new ParquetFile(bench.store().files(key)));
    }

    /** Extracts all of the input, and gives a DuckDB query over it. */
    public String whole(Step step) {
        SourceTable table = describe(step);
        return some(table, Plan.Read.whole(table.columns()).wanted(), step);
    }

    /** As {@link #whole}, but of the column only its greatest value, where the engine can find that. */
    public String greatest(String name, Step step) {
        SourceTable table = describe(step);
        String column = ColumnSetting.find(
                name, "a setting", table.columns().stream().map(Column::name).toList());
        return some(
                new SourceTable() {
                    @Override
                    public List<Column> columns() {
                        return table.columns();
                    }

                    @Override
                    public Fidelity fidelity(Filter.Term term) {
                        return Fidelity.NONE;
                    }

                    @Override
                    public Rows read(Scan scan, Step reading) {
                        return table.greatest(column, reading).orElseGet(() -> table.read(scan, reading));
                    }
                },
                List.of(column),
                step);
    }

    SourceTable describe(Step step) {
        return bench.connections().connector(input.address().connection()).table(input.address(), step);
    }

    /** As {@link #whole}, with NULL in the columns that are not wanted. */
    String some(SourceTable table, List<String> wanted, Step step) {
        Plan.Read read = new Plan.Read(table.columns(), wanted, Filter.EVERY_ROW);
        run(writer -> read(table, read, Scan.Chunking.AUTOMATIC, step, writer), step);
        try (DuckSession session = bench.duck().session(step)) {
            return query(session, read);
        }
    }
}
