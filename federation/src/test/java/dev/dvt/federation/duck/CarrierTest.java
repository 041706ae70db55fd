package dev.dvt.federation.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Interval;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CarrierTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "(-128)::tinyint",
                "18446744073709551615::ubigint",
                "170141183460469231731687303715884105727::hugeint",
                "'nan'::float",
                "-0.1::double",
                "1.5::decimal(4, 1)",
                "123456789012345678901234567890.12345678::decimal(38, 8)",
                "'a' || chr(0) || '🎉, longer than twelve'",
                "'\\x00\\xFF'::blob",
                "'0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'::uuid",
                "'{\"a\":  1}'::json",
                "date '0250-04-09 (BC)'",
                "'infinity'::date",
                "time '24:00:00'",
                "timetz '23:00:00.5-09:30'",
                "'-infinity'::timestamp",
                "timestamp_ns '2024-02-29 01:02:03.123456789'",
                "timestamptz '2024-02-29 01:02:03.000004+05'",
                "to_months(14) - to_days(3) + to_microseconds(7)",
                "to_hours(2000000)",
                "-to_microseconds(9223372036854775807)",
                "[1::hugeint, null]",
                "[[to_days(1)], []]",
                "{'a b': 1::hugeint, 'q\"': [uuid '0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'], t: now()::timetz is null}",
                "map {'k': 1.5}",
                "null::varchar"
            })
    void aValueSurvivesArrowAndParquet(String value) {
        Step step = new Step();
        try (Duck duck = new Duck(folder, null);
                DuckSession session = duck.session(step)) {
            List<Column> columns = session.describe("describe", "SELECT " + value);
            String file = Duck.literal(folder.resolve("rows.parquet").toString());
            try (Rows rows = new DuckRows(duck, "read", "SELECT " + value, columns, step, () -> {})) {
                assertThat(session.consume("write", throughArrow(rows), query -> "COPY (" + query + ") TO " + file))
                        .isEqualTo(1);
            }
            String back = "CAST(c0 AS " + columns.getFirst().type().sql() + ")";
            String check = "SELECT " + back + "::varchar IS NOT DISTINCT FROM (" + value + ")::varchar, typeof(" + back
                    + ") = typeof(" + value + ") FROM " + file;
            assertThat(session.query("check", check, row -> row.getBoolean(1) && row.getBoolean(2)))
                    .containsExactly(true);
        }
    }

    @Test
    void anIntervalsTextMeansTheSameToDuckDb() {
        Random random = new Random(7);
        try (Duck duck = new Duck(folder, null);
                DuckSession session = duck.session(new Step())) {
            for (int round = 0; round < 200; round++) {
                Interval interval = new Interval(
                        random.nextInt() >> random.nextInt(32),
                        random.nextInt() >> random.nextInt(32),
                        random.nextLong() >> random.nextInt(64));
                assertThat(Interval.parse(interval.text())).isEqualTo(interval);
                assertThat(session.query(
                                "cast",
                                "SELECT ?::interval::varchar",
                                row -> Interval.parse(row.getString(1)),
                                interval.text()))
                        .containsExactly(interval);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 900_000, 9_000_000})
    void aSourceThatFailsPartwayIsNotTheEnd(int failingRow) {
        Step step = new Step();
        String query = "SELECT CASE WHEN n = " + failingRow
                + " THEN error('broken source') ELSE n END FROM range(10000000) t(n)";
        try (Duck duck = new Duck(folder, null);
                DuckSession session = duck.session(step);
                Rows rows = new DuckRows(
                        duck, "read", query, List.of(new Column("n", DataType.of(Kind.BIGINT))), step, () -> {})) {
            assertThatThrownBy(
                            () -> session.consume("write", throughArrow(rows), stream -> "CREATE TABLE t AS " + stream))
                    .isInstanceOf(DvtException.class)
                    .hasMessageContainingAll("Cannot read", "broken source");
        }
    }

    /** Hides the class of the rows, so that they cannot be read as a query, and checks each batch's layout. */
    private static Rows throughArrow(Rows rows) {
        return new Rows() {
            @Override
            public List<Column> columns() {
                return rows.columns();
            }

            @Override
            public List<Slice> slices() {
                Slice slice = rows.slices().getFirst();
                return List.of(() -> {
                    VectorSchemaRoot batch = slice.next();
                    if (batch != null) {
                        assertThat(batch.getSchema().getFields())
                                .extracting(Field::getType)
                                .isEqualTo(Batches.schema(columns()).getFields().stream()
                                        .map(Field::getType)
                                        .toList());
                    }
                    return batch;
                });
            }

            @Override
            public void close() {}
        };
    }
}
