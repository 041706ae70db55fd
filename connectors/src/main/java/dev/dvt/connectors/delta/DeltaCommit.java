package dev.dvt.connectors.delta;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.Layout;
import dev.dvt.connectors.lake.NewFile;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.connectors.lake.TableFile;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import io.delta.kernel.Operation;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultJsonRow;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at the next version of a Delta table. It builds Kernel's transaction directly, since Kernel's builders
 * refuse a column name with a space, and give a replaced table another id and none of its properties.
 */
final class DeltaCommit implements Lake.Commit {
    private static final Logger LOG = LoggerFactory.getLogger(DeltaCommit.class);
    private static final DateTimeFormatter PARTITION_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
    private static final DateTimeFormatter BOUND_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

    private final LogFiles log;
    private final Optional<SnapshotImpl> base;
    private final Step step;
    private final Metadata metadata;
    private final Protocol protocol;
    private final Layout layout;
    private final boolean replaces;

    DeltaCommit(LogFiles log, Load load, List<Column> columns, Optional<SnapshotImpl> base, Step step) {
        this.log = log;
        this.base = base;
        this.step = step;
        replaces = load.delta() == null;
        base.ifPresent(old ->
                TableFeatures.validateKernelCanWriteToTable(old.getProtocol(), old.getMetadata(), LogFiles.ROOT));
        Optional<Metadata> old = base.map(SnapshotImpl::getMetadata);
        metadata = replaces ? replacement(old, columns, Layout.partitionColumns(load)) : old.orElseThrow();
        Protocol oldProtocol = base.map(SnapshotImpl::getProtocol).orElseGet(() -> new Protocol(1, 2));
        protocol = TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, Set.of(), oldProtocol)
                .map(upgrade -> upgrade._1)
                .orElse(oldProtocol);
        List<Field> fields = DeltaVersion.fields(metadata);
        layout = new Layout(
                fields,
                DeltaVersion.partitions(metadata, fields).stream()
                        .map(field -> new Layout.Partition(field, Layout.Transform.IDENTITY, false))
                        .toList());
        requireWritable(load);
    }

    private void requireWritable(Load load) {
        if (metadata.getConfiguration().entrySet().stream()
                .anyMatch(property -> property.getKey().startsWith("delta.enableIcebergCompat")
                        && Boolean.parseBoolean(property.getValue()))) {
            throw new UnsupportedOperationException(
                    "it is kept compatible with Iceberg, whose metadata DVT would not update");
        }
        if (!layout.partitions().isEmpty() && TableFeatures.isClusteringTableFeatureSupported(protocol)) {
            throw new UnsupportedOperationException("it is clustered, and so takes no partition_by");
        }
        if (layout.partitions().size() == layout.fields().size()) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot partition " + load.address() + " by all of its columns: "
                            + load.address().partitionBy(),
                    "leave one out of partition_by");
        }
    }

    /** The table keeps its id, description and properties and, where its columns stay as they are, their comments and ids. */
    private static Metadata replacement(Optional<Metadata> old, List<Column> columns, List<String> partitions) {
        StructType schema = old.filter(kept -> DeltaVersion.fields(kept).stream()
                                .map(field -> new Column(field.name(), field.type()))
                                .toList()
                                .equals(columns)
                        && DeltaVersion.fields(kept).stream().allMatch(field -> field.unsupported() == null))
                .map(Metadata::getSchema)
                .orElseGet(() -> DeltaTypes.schema(columns));
        Metadata metadata = new Metadata(
                old.map(Metadata::getId).orElseGet(() -> UUID.randomUUID().toString()),
                old.flatMap(Metadata::getName),
                old.flatMap(Metadata::getDescription),
                new Format(),
                schema.toJson(),
                schema,
                VectorUtils.buildArrayValue(partitions, StringType.STRING),
                old.flatMap(Metadata::getCreatedTime).or(() -> Optional.of(System.currentTimeMillis())),
                VectorUtils.stringStringMapValue(
                        old.map(Metadata::getConfiguration).orElse(Map.of())));
        return ColumnMapping.updateColumnMappingMetadataIfNeeded(metadata, true).orElse(metadata);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public StoredObject place(NewFile file) {
        return log.object(LogFiles.ROOT + "/" + file.name());
    }

    @Override
    public boolean complete(List<NewFile> added, List<TableFile> removed, String record) {
        Engine engine = log.engine(step);
        return log.call("write", () -> {
            if (!baseStands()) {
                return false;
            }
            List<Row> actions = Stream.concat(
                            removed.stream().map(DeltaCommit::removal),
                            added.stream().map(this::addition))
                    .toList();
            TransactionImpl transaction = new TransactionImpl(
                    replaces,
                    new io.delta.kernel.internal.fs.Path(LogFiles.ROOT),
                    base,
                    "DVT",
                    base.isEmpty() ? Operation.CREATE_TABLE : replaces ? Operation.REPLACE_TABLE : Operation.WRITE,
                    Optional.of(protocol)
                            .filter(next ->
                                    base.isEmpty() || !next.equals(base.get().getProtocol())),
                    Optional.of(metadata.withMergedConfiguration(Map.of(Lake.RECORD, record))),
                    DefaultFileSystemManagedTableOnlyCommitter.INSTANCE,
                    Optional.empty(),
                    clustering(),
                    Optional.of(0),
                    0,
                    System::currentTimeMillis);
            try {
                transaction
                        .commit(
                                engine,
                                CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())))
                        .getPostCommitHooks()
                        .stream()
                        .filter(hook -> hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT)
                        .forEach(hook -> checkpoint(hook, engine));
                return true;
            } catch (MaxCommitRetryLimitReachedException failure) {
                if (failure.getCause() instanceof io.delta.kernel.commit.CommitFailedException cause
                        && cause.isConflict()) {
                    return false;
                }
                throw failure;
            }
        });
    }

    /** If the table has been dropped during the upload, the put would succeed and leave a log with a gap. */
    private boolean baseStands() {
        return base.map(old -> old.getLogSegment().getDeltaFileAtEndVersion()).stream()
                .allMatch(last -> {
                    StoredObject commit = log.object(last.getPath());
                    return commit.bucket()
                            .find(commit.key())
                            .filter(entry -> entry.size() == last.getSize())
                            .isPresent();
                });
    }

    /** A replacement must name the clustering columns again, and keeps those that it still has. */
    private Optional<List<io.delta.kernel.expressions.Column>> clustering() {
        return base.filter(_ -> replaces && TableFeatures.isClusteringTableFeatureSupported(protocol))
                .map(old -> old.getPhysicalClusteringColumns().orElse(List.of()).stream()
                        .filter(column -> layout.fields().stream()
                                .anyMatch(field -> field.members().isEmpty()
                                        && List.of(column.getNames()).equals(List.of(field.storedName()))))
                        .toList());
    }

    /** The commit stands by now, and readers are only slower without this. */
    private void checkpoint(PostCommitHook hook, Engine engine) {
        try {
            hook.threadSafeInvoke(engine);
        } catch (IOException | RuntimeException failure) {
            LOG.debug("Cannot write a checkpoint", failure);
            step.note("Cannot write a checkpoint of the Delta table at "
                    + log.folder().location() + ": " + failure.getMessage());
        }
    }

    private static Row removal(TableFile file) {
        return SingleAction.createRemoveFileSingleAction(
                ((DeltaVersion.Listed) file).action().toRemoveFileRow(true, Optional.empty()));
    }

    private Row addition(NewFile file) {
        ObjectNode add = JsonNodeFactory.instance
                .objectNode()
                .put("path", file.name())
                .put("size", file.bytes())
                .put("modificationTime", System.currentTimeMillis())
                .put("dataChange", true)
                .put("stats", statistics(file).toString());
        ObjectNode values = add.putObject("partitionValues");
        for (int index = 0; index < layout.partitions().size(); index++) {
            Field field = layout.partitions().get(index).field();
            values.put(
                    field.storedName(),
                    file.partition()
                            .get(index)
                            .map(value -> partitionText(field, value))
                            .orElse(null));
        }
        return SingleAction.createAddFileSingleAction(new DefaultJsonRow(add, AddFile.FULL_SCHEMA));
    }

    /** Spark would read an instant that has no offset in its session's zone. */
    private static String partitionText(Field field, Object value) {
        return switch (value) {
            case LocalDateTime time
            when field.type().kind() == Kind.TIMESTAMPTZ ->
                PARTITION_TIME.format(time).replace(' ', 'T') + "Z";
            case LocalDateTime time -> PARTITION_TIME.format(time);
            case BigDecimal number -> number.toPlainString();
            default -> value.toString();
        };
    }

    private ObjectNode statistics(NewFile file) {
        ObjectNode all = JsonNodeFactory.instance.objectNode().put("numRecords", file.rows());
        ObjectNode least = all.putObject("minValues");
        ObjectNode greatest = all.putObject("maxValues");
        ObjectNode nulls = all.putObject("nullCount");
        for (NewFile.Statistics column : file.statistics()) {
            Field field = column.field();
            if (layout.partitions().stream()
                    .noneMatch(partition -> partition.field().equals(field))) {
                nulls.put(field.storedName(), column.nulls());
                putBound(least, field, column.least(), 0);
                putBound(greatest, field, column.greatest(), 999_999);
            }
        }
        return all;
    }

    /**
     * Decimals are left out, because some readers would round them to doubles.
     *
     * @param nanos what rounds a timestamp outwards, since its bounds are in milliseconds
     */
    private static void putBound(ObjectNode bounds, Field field, @Nullable Object value, long nanos) {
        String name = field.storedName();
        switch (value) {
            case Integer number -> bounds.put(name, number);
            case Long number -> bounds.put(name, number);
            case String text -> bounds.put(name, text);
            case LocalDate date -> bounds.put(name, date.toString());
            case LocalDateTime time
            when time.getYear() < 9999 ->
                bounds.put(
                        name,
                        BOUND_TIME.format(time.plusNanos(nanos))
                                + (field.type().kind() == Kind.TIMESTAMPTZ ? "Z" : ""));
            case null, default -> {}
        }
    }
}
