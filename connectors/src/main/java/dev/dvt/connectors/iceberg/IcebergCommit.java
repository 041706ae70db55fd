package dev.dvt.connectors.iceberg;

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
import dev.dvt.federation.names.Address;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * One try at a table's next snapshot. Iceberg's library builds it on a draft, which then goes to the catalog as one
 * request. Left to itself, the library would retry on top of a rival's commit without asking whose that was.
 */
final class IcebergCommit implements Lake.Commit {
    private final IcebergCatalog catalog;
    private final Load load;
    private final TableOperations operations;
    private final @Nullable TableMetadata base;
    private final Step step;
    private final Draft draft;
    private final Layout layout;
    private final LocationProvider locations;

    /**
     * @param base null for a table whose creation is staged
     * @param next the table with its new columns, and without its new rows
     */
    IcebergCommit(
            IcebergCatalog catalog,
            Load load,
            TableOperations operations,
            @Nullable TableMetadata base,
            TableMetadata next,
            Step step) {
        this.catalog = catalog;
        this.load = load;
        this.operations = operations;
        this.base = base;
        this.step = step;
        draft = new Draft(operations.temp(next), next);
        layout = layout(load.address(), next);
        locations = draft.locationProvider();
    }

    static Layout layout(Address address, TableMetadata table) {
        TypeUtil.indexById(table.schema().asStruct()).values().stream()
                .filter(field -> IcebergTypes.isReadOnly(field.type()))
                .findFirst()
                .ifPresent(field -> {
                    throw refusal(address, "the type of column " + field.name() + ": " + field.type());
                });
        if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw refusal(address, "encrypted files");
        }
        List<Field> fields = IcebergTypes.fields(table.schema().columns(), table.properties()).stream()
                .map(field -> field.whenAbsent(
                        IcebergTypes.writeDefault(table.schema().findField(field.id()))))
                .toList();
        return new Layout(
                fields,
                filled(table.spec()).stream()
                        .map(partition -> fields.stream()
                                .filter(field -> field.id() == partition.sourceId())
                                .flatMap(field -> Stream.of(Layout.Transform.values())
                                        .filter(transform -> transform
                                                .name()
                                                .equalsIgnoreCase(
                                                        partition.transform().toString()))
                                        .map(transform -> new Layout.Partition(field, transform, true)))
                                .findFirst()
                                .orElseThrow(() -> refusal(
                                        address,
                                        "its partitions: " + partition.transform() + " of "
                                                + table.schema().findColumnName(partition.sourceId()))))
                        .toList());
    }

    /** A table of format 1 keeps a dropped partition as one that is always NULL. */
    private static List<PartitionField> filled(PartitionSpec spec) {
        return spec.fields().stream()
                .filter(field -> !field.transform().isVoid())
                .toList();
    }

    private static DvtException refusal(Address address, String what) {
        return new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot add to " + address + ", DVT does not write " + what,
                "run the model with --full-refresh, or land it in a table of its own");
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public StoredObject place(NewFile file) {
        return ((TableFiles) operations.io()).object(locations.newDataLocation(file.name()));
    }

    @Override
    public boolean complete(List<NewFile> added, List<TableFile> removed, String record) {
        return catalog.call("publish " + load.address(), step, client -> {
            BaseTable table = new BaseTable(draft, load.address().toString());
            boolean clears = load.delta() == null && table.currentSnapshot() != null;
            if (clears || !removed.isEmpty()) {
                OverwriteFiles overwrite = table.newOverwrite();
                if (clears) {
                    overwrite.overwriteByRowFilter(Expressions.alwaysTrue());
                }
                removed.forEach(file -> overwrite.deleteFile(
                        ((IcebergVersion.Listed) file).task().file()));
                added.forEach(file -> overwrite.addFile(dataFile(file)));
                overwrite.set(Lake.RECORD, record).commit();
            } else {
                AppendFiles append = table.newAppend();
                added.forEach(file -> append.appendFile(dataFile(file)));
                append.set(Lake.RECORD, record).commit();
            }
            table.updateProperties().set(Lake.RECORD, record).commit();
            Snapshot snapshot = table.currentSnapshot();
            try {
                operations.commit(base, draft.current());
                return true;
            } catch (CommitFailedException | AlreadyExistsException | NoSuchTableException conflict) {
                if (hasLanded(client, snapshot)) {
                    return true;
                }
                discard(snapshot);
                return false;
            }
        });
    }

    /** A proxy that repeats a request makes a commit conflict with itself. */
    private boolean hasLanded(RESTCatalog client, Snapshot snapshot) {
        try {
            return client.loadTable(catalog.identifier(load.address())).snapshot(snapshot.snapshotId()) != null;
        } catch (NoSuchTableException dropped) {
            return false;
        }
    }

    private void discard(Snapshot snapshot) {
        FileIO io = operations.io();
        snapshot.allManifests(io).stream()
                .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
                .forEach(manifest -> io.deleteFile(manifest.path()));
        io.deleteFile(snapshot.manifestListLocation());
    }

    private DataFile dataFile(NewFile file) {
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, ByteBuffer> least = new HashMap<>();
        Map<Integer, ByteBuffer> greatest = new HashMap<>();
        for (NewFile.Statistics column : file.statistics()) {
            int id = column.field().id();
            values.put(id, file.rows());
            nulls.put(id, column.nulls());
            if (column.least() != null && column.greatest() != null) {
                Type type = draft.current().schema().findType(id);
                least.put(id, Conversions.toByteBuffer(type, IcebergTypes.value(column.least())));
                greatest.put(id, Conversions.toByteBuffer(type, IcebergTypes.value(column.greatest())));
            }
        }
        PartitionSpec spec = draft.current().spec();
        PartitionData partition = new PartitionData(spec.partitionType());
        List<PartitionField> filled = filled(spec);
        for (int index = 0; index < filled.size(); index++) {
            partition.set(
                    spec.fields().indexOf(filled.get(index)),
                    file.partition().get(index).map(IcebergTypes::value).orElse(null));
        }
        return DataFiles.builder(spec)
                .withPath(locations.newDataLocation(file.name()))
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.bytes())
                .withPartition(partition)
                .withMetrics(new Metrics(file.rows(), null, values, nulls, null, least, greatest))
                .build();
    }

    /** A table that takes commits in memory, and writes its manifests where the real one would. */
    private static final class Draft implements TableOperations {
        private final TableOperations real;
        private TableMetadata current;

        Draft(TableOperations real, TableMetadata start) {
            this.real = real;
            current = start;
        }

        @Override
        public TableMetadata current() {
            return current;
        }

        @Override
        public TableMetadata refresh() {
            return current;
        }

        @Override
        public void commit(@Nullable TableMetadata from, TableMetadata to) {
            current = to;
        }

        @Override
        public FileIO io() {
            return real.io();
        }

        @Override
        public String metadataFileLocation(String name) {
            return real.metadataFileLocation(name);
        }

        @Override
        public LocationProvider locationProvider() {
            return real.locationProvider();
        }
    }
}
