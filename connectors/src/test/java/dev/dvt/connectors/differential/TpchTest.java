package dev.dvt.connectors.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.planner.Thresholds;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchEntity;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;

/** The benchmark's 22 queries as models, over tables on one engine and on two. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TpchTest {
    /** The least at which every query finds rows. */
    private static final double SCALE = 0.01;

    private static final Path SQL = Path.of("..", "bench", "sql");
    private static final Pattern CREATE_TABLE = Pattern.compile("create table (\\w+) [^;]+");
    private static final int TEXT_POOL_BYTES = 1 << 20;

    private final Map<String, Address> postgres = new TreeMap<>();
    private final Map<String, Address> mariaDb = new TreeMap<>();
    private Laboratory lab;
    private Address result;

    @BeforeAll
    void load(@TempDir Path folder) throws IOException {
        lab = new Laboratory(folder, new Thresholds(1000, Thresholds.USUAL.keyShare(), Thresholds.USUAL.groupShare()));
        TestingDatabase first = lab.add(TestingPostgres.createDatabase(folder));
        TestingDatabase second = lab.add(TestingMariaDb.createDatabase(folder));
        result = Laboratory.address(first, "result");
        Map<String, Iterable<? extends TpchEntity>> generators = generators();
        for (MatchResult table : CREATE_TABLE
                .matcher(Files.readString(SQL.resolve("tables.sql")))
                .results()
                .toList()) {
            String name = table.group(1);
            Path file = Files.write(
                    folder.resolve(name + ".tbl"),
                    StreamSupport.stream(generators.get(name).spliterator(), false)
                            .map(row -> row.toLine().replaceFirst("\\|$", ""))
                            .toList());
            String path = Duck.literal(file.toString());
            lab.execute(table.group().replaceFirst(",\\s+primary key.*", ")") + "; COPY " + name + " FROM " + path
                    + " (DELIMITER '|', HEADER false, QUOTE '')");
            first.execute(table.group());
            try (Connection connection = first.connect();
                    Reader rows = Files.newBufferedReader(file)) {
                connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn("COPY " + name + " FROM STDIN (DELIMITER '|')", rows);
            } catch (SQLException failure) {
                throw new IllegalStateException(failure);
            }
            first.execute("ANALYZE " + name);
            second.execute(
                    table.group(),
                    "LOAD DATA LOCAL INFILE " + path + " INTO TABLE " + name + " FIELDS TERMINATED BY '|'",
                    "ANALYZE TABLE " + name);
            postgres.put(name, Laboratory.address(first, name));
            mariaDb.put(name, Laboratory.address(second, name));
            lab.standIn(postgres.get(name), name);
            lab.standIn(mariaDb.get(name), name);
        }
    }

    /** The library's own pool of comments takes seconds to fill. */
    private static Map<String, Iterable<? extends TpchEntity>> generators() {
        Distributions words = Distributions.getDefaultDistributions();
        TextPool pool = new TextPool(TEXT_POOL_BYTES, words);
        return Map.of(
                "region", new RegionGenerator(words, () -> pool),
                "nation", new NationGenerator(words, () -> pool),
                "supplier", new SupplierGenerator(SCALE, 1, 1, words, () -> pool),
                "customer", new CustomerGenerator(SCALE, 1, 1, words, () -> pool),
                "part", new PartGenerator(SCALE, 1, 1, words, () -> pool),
                "partsupp", new PartSupplierGenerator(SCALE, 1, 1, () -> pool),
                "orders", new OrderGenerator(SCALE, 1, 1, words, () -> pool),
                "lineitem", new LineItemGenerator(SCALE, 1, 1, words, () -> pool));
    }

    @AfterAll
    void drop() {
        lab.close();
    }

    static IntStream queries() {
        return IntStream.rangeClosed(1, 22);
    }

    @ParameterizedTest
    @MethodSource("queries")
    void splitBetweenEngines(int number) throws IOException {
        Map<String, Address> tables = new TreeMap<>(postgres);
        List.of("lineitem", "partsupp").forEach(name -> tables.put(name, mariaDb.get(name)));
        check(number, tables);
    }

    @ParameterizedTest
    @MethodSource("queries")
    void allOnPostgres(int number) throws IOException {
        check(number, postgres);
    }

    @ParameterizedTest
    @MethodSource("queries")
    void allOnMariaDb(int number) throws IOException {
        check(number, mariaDb);
    }

    private void check(int number, Map<String, Address> tables) throws IOException {
        String sql =
                Files.readString(SQL.resolve("q%02d.sql".formatted(number))).replaceAll("\\{(\\w+)}", "<$1>");
        assertThat(lab.ask(sql, tables).rows()).isNotEmpty().doesNotContain("NULL");
        Trial trial = new Trial(lab, new Query(sql), tables, result);
        assertThat(trial.run()).isEqualTo(Trial.Verdict.SAME_ROWS);
    }
}
