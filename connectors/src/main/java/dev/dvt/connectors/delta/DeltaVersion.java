package dev.dvt.connectors.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.FileRows;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.connectors.lake.TableFile;
import dev.dvt.connectors.lake.TableVersion;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.utils.CloseableIterator;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** A Delta table as Kernel replays it from its log. */
record DeltaVersion(LogFiles log, SnapshotImpl snapshot, List<Field> fields) implements TableVersion {
    private static final Pattern ABSOLUTE = Pattern.compile("(?i)[a-z][a-z0-9]*:/.*|/.*");

    DeltaVersion(LogFiles log, SnapshotImpl snapshot) {
        this(log, snapshot, fields(snapshot.getMetadata()));
    }

    static List<Field> fields(Metadata metadata) {
        return DeltaTypes.fields(metadata.getSchema(), mapping(metadata) != ColumnMapping.ColumnMappingMode.NONE);
    }

    /** The fields whose values the log holds, in order. */
    static List<Field> partitions(Metadata metadata, List<Field> fields) {
        return VectorUtils.<String>toJavaList(metadata.getPartitionColumns()).stream()
                .flatMap(name -> fields.stream().filter(field -> field.name().equalsIgnoreCase(name)))
                .toList();
    }

    private static ColumnMapping.ColumnMappingMode mapping(Metadata metadata) {
        return ColumnMapping.getColumnMappingMode(metadata.getConfiguration());
    }

    @Override
    public List<String> partitionColumns() {
        return snapshot.getPartitionColumnNames();
    }

    @Override
    public Optional<Publication> publication() {
        return Lake.publication(snapshot.getTableProperties());
    }

    @Override
    public List<TableFile> files(Filter filter, Step step) {
        Engine engine = log.engine(step);
        List<Field> partitions = partitions(snapshot.getMetadata(), fields);
        return log.call("read", () -> {
            ScanBuilder scan = snapshot.getScanBuilder();
            ScanImpl pruned = (ScanImpl) new Skipping(fields, partitions)
                    .predicate(filter)
                    .map(scan::withFilter)
                    .orElse(scan)
                    .build();
            List<TableFile> files = new ArrayList<>();
            try (CloseableIterator<Row> rows = Utils.intoRows(pruned.getScanFiles(engine, true))) {
                rows.forEachRemaining(row -> files.add(new Listed(
                        log, engine, new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)), partitions)));
            }
            return files;
        });
    }

    @Override
    public String rows(FileRows reader, List<TableFile> files, List<Field> wanted, Filter filter) {
        return reader.live(
                files, wanted, mapping(snapshot.getMetadata()) == ColumnMapping.ColumnMappingMode.ID, filter);
    }

    /** A file as the log lists it. */
    record Listed(LogFiles log, Engine engine, AddFile action, List<Field> partitions) implements TableFile {
        @Override
        public StoredObject object() {
            String path =
                    log.call("read", () -> URLDecoder.decode(action.getPath().replace("+", "%2B"), UTF_8));
            return log.object(ABSOLUTE.matcher(action.getPath()).matches() ? path : LogFiles.ROOT + "/" + path);
        }

        @Override
        public OptionalLong liveRows() {
            long deleted = action.getDeletionVector()
                    .map(DeletionVectorDescriptor::getCardinality)
                    .orElse(0L);
            return log.call("read", action::getNumRecords)
                    .map(rows -> OptionalLong.of(rows - deleted))
                    .orElseGet(OptionalLong::empty);
        }

        /** By the protocol, empty text stands for NULL. */
        @Override
        public Map<String, Optional<String>> constants() {
            Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            values.putAll(VectorUtils.toJavaMap(action.getPartitionValues()));
            return partitions.stream()
                    .collect(toMap(
                            Field::name,
                            field -> Optional.ofNullable(values.get(field.storedName()))
                                    .filter(text -> !text.isEmpty())));
        }

        @Override
        public Optional<Supplier<LongStream>> deletionVector() {
            return action.getDeletionVector()
                    .map(vector -> () -> LongStream.of(log.call(
                            "read",
                            () -> DeletionVectorUtils.loadNewDvAndBitmap(engine, LogFiles.ROOT, vector)
                                    ._2
                                    .toArray())));
        }
    }
}
