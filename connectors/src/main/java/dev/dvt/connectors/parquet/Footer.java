package dev.dvt.connectors.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.Zones;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.slf4j.LoggerFactory;

/** A Parquet file's footer, as far as it tells which bytes a read needs. */
public final class Footer {
    /** The bytes of one column in one row group. */
    public record Chunk(long offset, long length) {}

    /**
     * Some row groups, and of those some columns.
     *
     * @param name differs between any two selections from one file
     * @param chunks in the order of the file
     */
    public record Selection(String name, List<Chunk> chunks, FileMetaData metadata, long footerStart) {
        /** Completes a file that holds the chunks. */
        public void writeFooter(Path file) {
            try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
                ByteArrayOutputStream footer = new ByteArrayOutputStream();
                Util.writeFileMetaData(metadata, footer);
                out.write(MAGIC);
                out.seek(footerStart);
                out.write(footer.toByteArray());
                out.writeInt(Integer.reverseBytes(footer.size()));
                out.write(MAGIC);
            } catch (IOException failure) {
                throw DvtException.storage("write", file, failure);
            }
        }
    }

    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
    private static final int TRAILER_BYTES = 8;

    private final FileMetaData metadata;
    private final long start;

    private Footer(FileMetaData metadata, long start) {
        this.metadata = metadata;
        this.start = start;
    }

    /** Where the footer starts. Empty if the file does not end as Parquet does. */
    public static Optional<Long> start(Path file) {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(in.length() - TRAILER_BYTES);
            int length = Integer.reverseBytes(in.readInt());
            long start = in.length() - TRAILER_BYTES - length;
            return in.readInt() == ByteBuffer.wrap(MAGIC).getInt() && length > 0 && start >= MAGIC.length
                    ? Optional.of(start)
                    : Optional.empty();
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
    }

    /** Empty if the footer holds anything that a copy of it would lose, or that does not fit the file. */
    public static Optional<Footer> read(Path file) {
        return start(file).flatMap(start -> {
            try (FileChannel channel = FileChannel.open(file)) {
                FileMetaData metadata = Util.readFileMetaData(
                        new BufferedInputStream(Channels.newInputStream(channel.position(start))));
                Util.writeFileMetaData(metadata, OutputStream.nullOutputStream());
                return Optional.of(new Footer(metadata, start)).filter(Footer::hasSoundChunks);
            } catch (IOException unknown) {
                LoggerFactory.getLogger(Footer.class).debug("Cannot select from {}", file, unknown);
                return Optional.empty();
            }
        });
    }

    /** Early versions of parquet-mr left a dictionary's header out of a chunk's size. */
    private boolean hasSoundChunks() {
        return !requireNonNullElse(metadata.getCreated_by(), "").matches("parquet-mr( version 1\\.[0-2]\\..*)?")
                && metadata.getRow_groups().stream()
                        .flatMap(group -> group.getColumns().stream())
                        .allMatch(column -> column.isSetMeta_data()
                                && chunk(column).offset() >= MAGIC.length
                                && chunk(column).offset() + chunk(column).length() <= start);
    }

    /** Takes the columns by the names that DuckDB gives them. */
    public Selection select(Set<String> columns, Zones zones) {
        List<SchemaElement> fields = fields();
        Map<String, SchemaElement> byKey = new HashMap<>();
        fields.forEach(field -> byKey.put(Naming.key(field.getName()), field));
        // DuckDB renames a column whose name is empty or taken, and then no name can be trusted.
        boolean named = byKey.size() == fields.size() && !byKey.containsKey("");
        Set<String> wanted = columns.stream().map(Naming::key).collect(toSet());
        FileMetaData selected = metadata.deepCopy();
        List<RowGroup> groups = selected.getRow_groups().stream()
                .filter(group -> !named
                        || zones.mayMatch(column -> Optional.ofNullable(byKey.get(Naming.key(column.name())))
                                .flatMap(field -> bounds(group, field, column.type()))))
                .toList();
        List<Chunk> chunks = new ArrayList<>();
        for (RowGroup group : groups) {
            for (ColumnChunk column : group.getColumns()) {
                dropIndexes(column);
                if (!named
                        || wanted.contains(Naming.key(
                                column.getMeta_data().getPath_in_schema().getFirst()))) {
                    chunks.add(chunk(column));
                }
            }
        }
        chunks.sort(Comparator.comparingLong(Chunk::offset));
        selected.setRow_groups(groups)
                .setNum_rows(groups.stream().mapToLong(RowGroup::getNum_rows).sum());
        return new Selection(
                groups.stream()
                                .map(group -> chunk(group.getColumns().getFirst()))
                                .toList() + " " + chunks,
                chunks,
                selected,
                start);
    }

    /** They lie outside the chunks, and a bloom filter of zeros would deny every value. */
    private static void dropIndexes(ColumnChunk column) {
        column.unsetColumn_index_offset();
        column.unsetColumn_index_length();
        column.unsetOffset_index_offset();
        column.unsetOffset_index_length();
        column.getMeta_data().unsetBloom_filter_offset();
        column.getMeta_data().unsetBloom_filter_length();
    }

    private List<SchemaElement> fields() {
        List<SchemaElement> fields = new ArrayList<>();
        int nested = 0;
        for (SchemaElement element : metadata.getSchema().subList(1, metadata.getSchemaSize())) {
            if (nested == 0) {
                fields.add(element);
            } else {
                nested--;
            }
            nested += element.getNum_children();
        }
        return fields;
    }

    private static Chunk chunk(ColumnChunk column) {
        ColumnMetaData data = column.getMeta_data();
        long dictionary = data.getDictionary_page_offset();
        return new Chunk(
                dictionary >= MAGIC.length
                        ? Math.min(dictionary, data.getData_page_offset())
                        : data.getData_page_offset(),
                data.getTotal_compressed_size());
    }

    private static Optional<Zones.Bounds> bounds(RowGroup group, SchemaElement field, DataType type) {
        return group.getColumns().stream()
                .map(ColumnChunk::getMeta_data)
                .filter(data -> data.getPath_in_schema().equals(List.of(field.getName())))
                .map(ColumnMetaData::getStatistics)
                .filter(statistics -> statistics != null && statistics.isSetMin_value() && statistics.isSetMax_value())
                .findFirst()
                .flatMap(statistics -> bounds(statistics, field, type));
    }

    private static Optional<Zones.Bounds> bounds(Statistics statistics, SchemaElement field, DataType type) {
        boolean hasNulls = !statistics.isSetNull_count() || statistics.getNull_count() > 0;
        return value(statistics.getMin_value(), field, type)
                .flatMap(least -> value(statistics.getMax_value(), field, type)
                        .map(greatest -> new Zones.Bounds(
                                asRead(least, type, RoundingMode.FLOOR),
                                asRead(greatest, type, RoundingMode.CEILING),
                                hasNulls)));
    }

    /** DuckDB reads an instant's nanoseconds as microseconds. */
    private static Zones.Value asRead(Zones.Value bound, DataType type, RoundingMode outwards) {
        return isMoment(type) ? Zones.Value.of(bound.number().setScale(6, outwards)) : bound;
    }

    private static boolean isMoment(DataType type) {
        return type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
    }

    /** Only for the storage whose order is plain, and where it is of the sort that the table's column has. */
    private static Optional<Zones.Value> value(byte[] bytes, SchemaElement field, DataType type) {
        ConvertedType converted = field.getConverted_type();
        if (converted == ConvertedType.UTF8) {
            return type.kind() == Kind.TEXT ? Optional.of(Zones.Value.ofUtf8(bytes)) : Optional.empty();
        }
        return scale(field, type)
                .flatMap(scale ->
                        integer(bytes, field.getType()).map(digits -> Zones.Value.of(new BigDecimal(digits, scale))));
    }

    private static Optional<Integer> scale(SchemaElement field, DataType type) {
        boolean number = type.kind().isInteger() || type.kind() == Kind.DECIMAL;
        if (field.isSetLogicalType() && field.getLogicalType().isSetTIMESTAMP()) {
            return Optional.of(field.getLogicalType().getTIMESTAMP().getUnit())
                    .filter(_ -> isMoment(type))
                    .map(unit -> unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9);
        }
        if (!field.isSetConverted_type()) {
            return Optional.of(0)
                    .filter(_ -> number
                            && !field.isSetLogicalType()
                            && (field.getType() == Type.INT32 || field.getType() == Type.INT64));
        }
        return switch (field.getConverted_type()) {
            case INT_8, INT_16, INT_32, INT_64 -> Optional.of(0).filter(_ -> number);
            case DECIMAL -> Optional.of(field.getScale()).filter(_ -> number);
            case DATE -> Optional.of(0).filter(_ -> type.kind() == Kind.DATE);
            default -> Optional.empty();
        };
    }

    private static Optional<BigInteger> integer(byte[] bytes, Type storage) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return Optional.ofNullable(
                switch (storage) {
                    case INT32 -> bytes.length == Integer.BYTES ? BigInteger.valueOf(buffer.getInt()) : null;
                    case INT64 -> bytes.length == Long.BYTES ? BigInteger.valueOf(buffer.getLong()) : null;
                    case FIXED_LEN_BYTE_ARRAY -> bytes.length > 0 ? new BigInteger(bytes) : null;
                    default -> null;
                });
    }
}
