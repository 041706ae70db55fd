package dev.dvt.connectors.iceberg;

import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.FileRows;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.connectors.lake.TableFile;
import dev.dvt.connectors.lake.TableVersion;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** An Iceberg table's main branch, as the catalog gave it. */
record IcebergVersion(
        IcebergCatalog catalog, Address address, BaseTable table, TableMetadata metadata, List<Field> fields)
        implements TableVersion {
    IcebergVersion(IcebergCatalog catalog, Address address, BaseTable table) {
        this(
                catalog,
                address,
                table,
                table.operations().current(),
                IcebergTypes.fields(table.schema().columns(), table.properties()));
    }

    @Override
    public List<String> partitionColumns() {
        return metadata.spec().fields().stream()
                .filter(field -> field.transform().isIdentity())
                .map(field -> metadata.schema().findColumnName(field.sourceId()))
                .toList();
    }

    @Override
    public Optional<Publication> publication() {
        return Lake.publication(metadata.properties());
    }

    @Override
    public List<TableFile> files(Filter filter, Step step) {
        return catalog.call("list the files of " + address, step, _ -> {
            List<TableFile> files = new ArrayList<>();
            try (CloseableIterable<FileScanTask> tasks = table.newScan()
                    .filter(IcebergTypes.expression(filter, fields))
                    .planFiles()) {
                tasks.forEach(task -> files.add(new Listed(this, task)));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            return files;
        });
    }

    @Override
    public String rows(FileRows reader, List<TableFile> files, List<Field> wanted, Filter filter) {
        return new RowDeletes(
                        this,
                        reader,
                        files.stream().map(file -> ((Listed) file).task()).toList())
                .rows(files, wanted, filter);
    }

    StoredObject parquet(ContentFile<?> file) {
        if (file.format() != FileFormat.PARQUET || file.keyMetadata() != null) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot read " + address + ", one of its files is not plain Parquet: " + file.location(),
                    "rewrite the table's files as Parquet, without Iceberg's encryption");
        }
        return object(file.location());
    }

    private StoredObject object(String location) {
        return ((TableFiles) table.io()).object(location);
    }

    /** A data file with its delete files. */
    record Listed(IcebergVersion version, FileScanTask task) implements TableFile {
        @Override
        public StoredObject object() {
            return version.parquet(task.file());
        }

        @Override
        public OptionalLong liveRows() {
            return task.deletes().isEmpty() ? OptionalLong.of(task.file().recordCount()) : OptionalLong.empty();
        }

        /** A file that came from a Hive table lacks its partition columns. */
        @Override
        public Map<String, Optional<String>> constants() {
            Map<String, Optional<String>> constants = new HashMap<>();
            List<PartitionField> partitions = task.spec().fields();
            for (int index = 0; index < partitions.size(); index++) {
                Types.NestedField column = version.metadata()
                        .schema()
                        .asStruct()
                        .field(partitions.get(index).sourceId());
                if (column != null
                        && partitions.get(index).transform().isIdentity()
                        && column.type().typeId().javaClass() != ByteBuffer.class) {
                    constants.put(
                            column.name(),
                            Optional.ofNullable(task.file().partition().get(index, Object.class))
                                    .map(value -> IcebergTypes.text(column.type(), value)));
                }
            }
            return constants;
        }

        @Override
        public Optional<Supplier<LongStream>> deletionVector() {
            return task.deletes().stream()
                    .filter(file -> file.format() == FileFormat.PUFFIN)
                    .findFirst()
                    .map(file -> () -> version.catalog().call("read " + file.location(), new Step(), _ -> {
                        byte[] content = version.object(file.location())
                                .read(file.contentOffset(), Math.toIntExact(file.contentSizeInBytes()));
                        LongStream.Builder positions = LongStream.builder();
                        PositionDeleteIndex.deserialize(content, file).forEach(positions);
                        return positions.build();
                    }));
        }
    }
}
