package dev.dvt.connectors.postgres;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.Data;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random values, each way through the binary codec, against the server's own text. */
class PostgresCodecTest extends PostgresFixture {
    private static final int ROWS = 1500;

    private record Values(String declaration, Function<Random, String> literal) {
        @Override
        public String toString() {
            return declaration;
        }
    }

    private static Stream<Values> values() {
        Stream<Values> decimals = Stream.of(1, 4, 5, 18, 19, 20, 37, 38)
                .flatMap(precision -> IntStream.of(0, 1, precision / 2, precision - 1, precision)
                        .distinct()
                        .mapToObj(scale -> new Values(
                                "numeric(" + precision + "," + scale + ")",
                                random -> decimal(random, precision, scale))));
        return Stream.concat(
                decimals,
                Stream.of(
                        new Values("numeric(70,33)", random -> decimal(random, 70, 33)),
                        new Values(
                                "numeric",
                                random -> random.nextInt(20) == 0
                                        ? List.of("NaN", "Infinity", "-Infinity")
                                                .get(random.nextInt(3))
                                        : decimal(random, 90, random.nextInt(-20, 100))),
                        new Values("boolean", random -> String.valueOf(random.nextBoolean())),
                        new Values("smallint", random -> String.valueOf((short) random.nextInt())),
                        new Values("bigint", random -> String.valueOf(random.nextLong())),
                        new Values("uuid", random -> new UUID(random.nextLong(), random.nextLong()).toString()),
                        new Values("date", PostgresCodecTest::date),
                        new Values("timestamp", random -> date(random) + " " + time(random)),
                        new Values("time", PostgresCodecTest::time),
                        new Values(
                                "timetz",
                                random -> time(random)
                                        + (random.nextBoolean() ? "+" : "-")
                                        + "%02d:%02d".formatted(random.nextInt(16), 15 * random.nextInt(4))),
                        new Values(
                                "text",
                                random -> random.ints(random.nextInt(9), 1, 0x1F000)
                                        .filter(point -> point < 0xD800 || point > 0xDFFF)
                                        .mapToObj(Character::toString)
                                        .collect(joining())),
                        new Values(
                                "integer[]",
                                random -> random.ints(random.nextInt(4))
                                        .mapToObj(element -> element % 3 == 0 ? "NULL" : String.valueOf(element))
                                        .collect(joining(",", "{", "}")))));
    }

    /** Runs of zeros and nines are likely, as carries and skipped groups are where codecs go wrong. */
    private static String decimal(Random random, int precision, int scale) {
        String alphabet = List.of("0123456789", "0000001", "9").get(random.nextInt(3));
        String digits = random.ints(random.nextInt(1, precision + 1), 0, alphabet.length())
                .mapToObj(index -> alphabet.substring(index, index + 1))
                .collect(joining());
        return new BigDecimal(new BigInteger((random.nextBoolean() ? "-" : "") + digits), scale).toPlainString();
    }

    private static String date(Random random) {
        return LocalDate.ofEpochDay(random.nextInt(-719_162, 2_932_896)).toString();
    }

    private static String time(Random random) {
        return LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000).format(DateTimeFormatter.ISO_LOCAL_TIME);
    }

    @Test
    void valuesDecodeToTheServersTextAndEncodeBack() {
        List<Values> columns = values().toList();
        Random random = new Random(20_270_104);
        String declarations = IntStream.range(0, columns.size())
                .mapToObj(index -> ", c" + index + " " + columns.get(index).declaration())
                .collect(joining());
        String rows = IntStream.range(0, ROWS)
                .mapToObj(id -> columns.stream()
                        .map(column -> random.nextInt(10) == 0
                                ? "NULL"
                                : Sql.literal(column.literal().apply(random)))
                        .collect(joining(", ", "(" + id + ", ", ")")))
                .collect(joining(", "));
        database.execute("CREATE TABLE original (id int" + declarations + ")", "INSERT INTO original VALUES " + rows);

        String decoded = bench.extract("original").query();
        transfer(new Tuning(false, 8192), "original", "encoded");
        for (int index = 0; index < columns.size(); index++) {
            String query = "SELECT c" + index + "::text FROM %s ORDER BY id";
            List<String> expected = database.rows(query.formatted("original"));
            assertThat(database.rows(query.formatted("encoded")))
                    .as("encoded %s", columns.get(index))
                    .isEqualTo(expected);
            assertThat(bench.compute("SELECT " + serverText(columns.get(index), "c" + (index + 1)) + " " + decoded
                            + " ORDER BY c0"))
                    .as("decoded %s", columns.get(index))
                    .isEqualTo(expected);
        }
    }

    /** DuckDB prints the same, but for brackets, and for the zero before the point where no digit can stand there. */
    private static String serverText(Values values, String column) {
        if (values.declaration().endsWith("[]")) {
            return "translate(" + column + "::VARCHAR, '[] ', '{}')";
        }
        return values.declaration().startsWith("numeric")
                ? "regexp_replace(" + column + "::VARCHAR, '^(-?)\\.', '\\10.')"
                : column + "::VARCHAR";
    }

    @Test
    void intervalsAndBitPatternsSurvive() {
        database.execute("SELECT setseed(0.25)", """
                CREATE TABLE original AS SELECT id,
                    make_interval(months => ((random() - 0.5) * 4e9)::int, days => ((random() - 0.5) * 4e9)::int,
                        secs => (random() - 0.5) * 1e12) AS span,
                    ((random() - 0.5) * 10 ^ (random() * 600 - 300))::float8 AS wide, (random() * 1e30)::real AS narrow,
                    decode(md5(id::text), 'hex') AS bytes,
                    timestamptz '4714-11-24 00:00+00 BC' + random() * interval '100000000 days' AS instant
                FROM generate_series(1, 20000) id""");
        bench.land("encoded", bench.extract("original"));
        assertThat(database.rows("SELECT encoded::text FROM encoded ORDER BY id"))
                .isEqualTo(database.rows("SELECT original::text FROM original ORDER BY id"));
    }

    @Test
    void whatTheServerWouldRoundOrCannotHoldIsRefused() {
        Map<String, DataType> values = Map.of(
                "DATE '5000-01-01 (BC)'", DataType.of(Kind.DATE),
                "DATE '5880000-01-01'", DataType.of(Kind.DATE),
                "TIMESTAMP '5000-01-01 (BC) 00:00:00'", DataType.of(Kind.TIMESTAMP),
                "TIMESTAMP '2024-01-01 00:00:00.0005'", DataType.sized(Kind.TIMESTAMP, 3),
                "TIME '00:00:00.5'", DataType.sized(Kind.TIME, 0),
                "'1.005'", DataType.decimal(50, 2),
                "'ab '", DataType.sized(Kind.TEXT, 2),
                "'abc'", DataType.sized(Kind.TEXT, 2));
        values.forEach((literal, type) -> {
            Data data = new Data("SELECT " + literal, List.of(new Column(Data.VALUE, type)));
            assertFails(ErrorCode.UNLANDABLE_VALUE, () -> bench.land("refused", data), Data.VALUE);
        });
    }
}
