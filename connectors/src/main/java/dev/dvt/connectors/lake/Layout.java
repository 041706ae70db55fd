package dev.dvt.connectors.lake;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;

/** How a table wants its new files: with these fields, and one value of each partition to a file. */
public record Layout(List<Field> fields, List<Partition> partitions) {
    /** Each but the first counts its unit since 1970. */
    public enum Transform {
        IDENTITY,
        YEAR,
        MONTH,
        DAY,
        HOUR
    }

    /** @param takesEmptyText false where the format would store it as NULL */
    public record Partition(Field field, Transform transform, boolean takesEmptyText) {
        private static final long HOUR_MICROS = 3_600_000_000L;

        public DataType type() {
            return transform == Transform.IDENTITY ? field.type() : DataType.of(Kind.INTEGER);
        }

        String sql(String value) {
            return switch (transform) {
                case IDENTITY -> value;
                case YEAR -> "year(" + value + ") - 1970";
                case MONTH -> "(year(" + value + ") - 1970) * 12 + month(" + value + ") - 1";
                case DAY -> "CAST(" + value + " AS DATE) - DATE '1970-01-01'";
                case HOUR -> "epoch_us(date_trunc('hour', CAST(" + value + " AS TIMESTAMP))) // " + HOUR_MICROS;
            };
        }
    }

    /** The names of a model's {@code partition_by}, spelled as its columns are. */
    public static List<String> partitionColumns(Load load) {
        List<String> names = load.landings().stream().map(Landing::name).toList();
        List<String> columns = ColumnSetting.findAll(load.address().partitionBy(), "partition_by", names).stream()
                .distinct()
                .toList();
        columns.forEach(name -> requirePartitionable(
                name, DataType.parse(load.landings().get(names.indexOf(name)).declaration())));
        return columns;
    }

    static void requirePartitionable(String column, DataType type) {
        if (!Values.covers(type)) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot partition by column " + column + ", its type does not suit: " + type.sql(),
                    "partition by a column of text, whole numbers, decimals, dates, timestamps or booleans");
        }
    }
}
