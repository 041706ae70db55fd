package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.ContractSubject;
import dev.dvt.connectors.testing.Data;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random values pass through the encoder and the decoder, and each is judged by the server's own text. */
interface CodecProperties extends ContractSubject {
    int ROWS = 9000;

    /**
     * @param serverText an expression in which {@code @} stands for the column
     * @param duckValue DuckDB's value for the text {@code @}
     */
    record Codec(String serverText, String duckValue, Function<Random, String> generator) {
        static Codec plain(String type, Function<Random, String> generator) {
            return new Codec("CAST(@ AS CHAR)", "CAST(@ AS " + type + ")", generator);
        }
    }

    @Test
    default void randomValuesSurviveLoadData(@TempDir Path folder) throws IOException {
        assertThat(checkCodecs(new Random(1), folder)).isEmpty();
    }

    @Test
    default void randomValuesSurviveInsertsWhereLocalDataIsForbidden(@TempDir Path folder) throws IOException {
        bench().database().execute("SET GLOBAL local_infile = 0");
        try {
            assertThat(checkCodecs(new Random(2), folder))
                    .singleElement()
                    .asString()
                    .contains("local_infile");
        } finally {
            bench().database().execute("SET GLOBAL local_infile = 1");
        }
    }

    /** Returns the load's notes. */
    private List<String> checkCodecs(Random random, Path folder) throws IOException {
        List<Codec> codecs = codecs();
        List<String> lines = IntStream.range(0, ROWS)
                .mapToObj(id -> codecs.stream()
                        .map(codec -> random.nextInt(10) == 0
                                ? "NULL"
                                : codec.generator().apply(random))
                        .collect(joining("|", id + "|", "")))
                .toList();
        Data sent = parse(codecs, lines, folder.resolve("sent"));
        Step step = new Step();
        Load load = bench().newLoad("random", sent);
        try (Duck duck = new Duck(folder.resolve("spill"), null);
                Rows rows = new DuckRows(duck, "compute test data", sent.query(), sent.columns(), step, () -> {});
                Target.Staged staged = bench().target().stage(load, rows, step)) {
            staged.publish();
        }
        String texts = IntStream.range(0, codecs.size())
                .mapToObj(index -> codecs.get(index).serverText().replace("@", "v" + index))
                .collect(joining(", "));
        Data stored = parse(
                codecs, bench().database().rows("SELECT id, " + texts + " FROM random"), folder.resolve("stored"));
        assertThat(differences(sent, stored)).as("encoded").isEmpty();
        assertThat(differences(stored, bench().extract("random"))).as("decoded").isEmpty();
        return step.notes();
    }

    private List<String> differences(Data first, Data second) {
        return bench().compute("((%1$s) EXCEPT ALL (%2$s)) UNION ALL ((%2$s) EXCEPT ALL (%1$s)) ORDER BY 1 LIMIT 4"
                .formatted(first.query(), second.query()));
    }

    private Data parse(List<Codec> codecs, List<String> lines, Path file) throws IOException {
        Files.write(file, lines);
        String values = IntStream.range(0, codecs.size())
                .mapToObj(index -> codecs.get(index).duckValue().replace("@", "#" + (index + 2)) + " AS v" + index)
                .collect(joining(", "));
        return bench().data("SELECT CAST(#1 AS INTEGER) AS id, " + values + " FROM read_csv('" + file
                + "', delim = '|', header = false, all_varchar = true, nullstr = 'NULL')");
    }

    private static List<Codec> codecs() {
        return List.of(
                Codec.plain("BOOLEAN", random -> "" + random.nextInt(2)),
                Codec.plain("TINYINT", random -> "" + (byte) random.nextInt()),
                Codec.plain("USMALLINT", random -> "" + random.nextInt(1 << 16)),
                Codec.plain("INTEGER", random -> "" + (random.nextInt() >> random.nextInt(32))),
                Codec.plain("UINTEGER", random -> Integer.toUnsignedString(random.nextInt())),
                Codec.plain("BIGINT", random -> "" + (random.nextLong() >> random.nextInt(64))),
                Codec.plain("UBIGINT", random -> Long.toUnsignedString(random.nextLong())),
                new Codec(
                        "CAST(@ + 0e0 AS CHAR)",
                        "CAST(CAST(@ AS DOUBLE) AS FLOAT)",
                        random -> "" + (double) Float.intBitsToFloat(random.nextInt(0x7F800000))),
                Codec.plain(
                        "DOUBLE",
                        random -> (random.nextBoolean() ? "-" : "")
                                + Double.longBitsToDouble(random.nextLong(0x7FF0000000000000L))),
                decimal(15, 2),
                decimal(19, 0),
                decimal(38, 0),
                decimal(38, 11),
                decimal(30, 30),
                Codec.plain("DATE", CodecProperties::date),
                Codec.plain("TIME", CodecProperties::time),
                Codec.plain("TIMESTAMP", random -> date(random) + " " + time(random)),
                new Codec("CONCAT('x', HEX(@))", "unhex(substr(@, 2))", random -> {
                    byte[] bytes = new byte[random.nextInt(300)];
                    random.nextBytes(bytes);
                    return hex(bytes);
                }),
                new Codec("CONCAT('x', HEX(@))", "decode(unhex(substr(@, 2)))", random -> {
                    int[] alphabet = "\0\t\n\r\\'\"N0 %é日🎉".codePoints().toArray();
                    int[] points = random.ints(random.nextInt(12), 0, alphabet.length)
                            .map(index -> alphabet[index])
                            .toArray();
                    return hex(new String(points, 0, points.length).getBytes(UTF_8));
                }));
    }

    private static Codec decimal(int precision, int scale) {
        return Codec.plain("DECIMAL(" + precision + "," + scale + ")", random -> {
            BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(random.nextInt(precision + 1)));
            return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale).toPlainString();
        });
    }

    private static String date(Random random) {
        return LocalDate.ofEpochDay(random.nextInt(Calendar.FIRST_DAY, Calendar.LAST_DAY + 1))
                .toString();
    }

    private static String time(Random random) {
        long tick =
                List.of(1L, Calendar.MICROS_PER_SECOND, Calendar.MICROS_PER_DAY).get(random.nextInt(3));
        long micros = random.nextLong(Calendar.MICROS_PER_DAY) / tick * tick;
        return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(micros * 1000));
    }

    private static String hex(byte[] bytes) {
        return "x" + HexFormat.of().formatHex(bytes);
    }
}
