package dev.dvt.connectors.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.planner.Thresholds;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How many rows leave the sources under the usual thresholds, for answers that are DuckDB's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReductionsTest {
    private final Map<String, Address> tables = new TreeMap<>();
    private Laboratory lab;
    private TestingDatabase postgres;

    /** Items are on MariaDB. Orders, customers and tags are on PostgreSQL. */
    @BeforeAll
    void load(@TempDir Path folder) {
        lab = new Laboratory(folder, Thresholds.USUAL);
        postgres = lab.add(TestingPostgres.createDatabase(folder));
        TestingDatabase mariaDb = lab.add(TestingMariaDb.createDatabase(folder));
        postgres.execute(
                "CREATE TABLE customers AS SELECT n AS id, n % 10 AS region FROM generate_series(0, 5999) n",
                "CREATE TABLE orders AS SELECT n::bigint AS id, n % 6000 AS customer FROM generate_series(0, 59999) n",
                "CREATE TABLE tags (id numeric(12, 1), code text)",
                "INSERT INTO tags VALUES (1, 'k1'), (2, 'K2'), (3, 'k3 '), (NULL, NULL), (1e10, 'x')",
                "ANALYZE");
        mariaDb.execute(
                "CREATE TABLE items (id int PRIMARY KEY, order_id int, shop int, code varchar(9) COLLATE utf8mb4_general_ci,"
                        + " amount decimal(7, 2), KEY (order_id)) CHARSET utf8mb4",
                "INSERT INTO items SELECT seq, seq DIV 2, seq % 7, concat('k', seq), seq % 100 FROM seq_0_to_119999",
                "ANALYZE TABLE items");
        List.of("customers", "orders", "tags").forEach(name -> tables.put(name, Laboratory.address(postgres, name)));
        tables.put("items", Laboratory.address(mariaDb, "items"));
        tables.values().forEach(lab::copy);
    }

    @AfterAll
    void drop() {
        lab.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        # Join keys, along a chain, with mixed types and a collation that finds more.
        155    | SELECT i.* FROM <customers> c JOIN <orders> o ON o.customer = c.id JOIN <items> i ON i.order_id = o.id WHERE c.id < 5
        8      | SELECT i.* FROM <tags> t JOIN <items> i ON i.id = t.id
        6      | SELECT i.* FROM <tags> t JOIN <items> i USING (code)
        8      | SELECT * FROM <tags> t LEFT JOIN <items> i ON i.id = t.id
        8      | SELECT * FROM <tags> t ANTI JOIN <items> i ON i.id = t.id
        8      | SELECT t.*, (SELECT max(amount) FROM <items> i WHERE i.id = t.id) FROM <tags> t
        0      | SELECT i.* FROM <customers> c JOIN <items> i USING (id) WHERE c.id < 0
        # Where the large side keeps its rows, or a NULL among them counts, keys would change the answer.
        120005 | SELECT count(i.id), count(t.id) FROM <tags> t RIGHT JOIN <items> i ON i.id = t.id AND i.id + t.id > random()
        120005 | SELECT t.id, t.id NOT IN (SELECT order_id FROM <items>) FROM <tags> t
        120005 | SELECT i.* FROM <tags> t JOIN (SELECT id, avg(amount) OVER (ORDER BY id) FROM <items>) i USING (id)
        # Subqueries, aggregates before a join, and the first rows.
        12     | WITH s AS (SELECT shop, sum(amount) AS total FROM <items> GROUP BY 1) FROM s JOIN <tags> t ON t.id = s.shop
        12     | SELECT t.code, sum(i.amount), count(*), max(t.id) FROM <items> i JOIN <tags> t ON t.id + 0.5 > i.shop GROUP BY 1
        8      | FROM (FROM <items> ORDER BY amount DESC, id LIMIT 3), <tags>
        3      | SELECT md5(code) FROM <items> WHERE shop = 2 ORDER BY amount DESC, id LIMIT 3 OFFSET 2
        # A table that is read twice is extracted once.
        3      | SELECT md5(concat(a.code, b.code)) FROM <items> a, <items> b WHERE a.id = 1 AND b.id IN (2, 3)
        """)
    void movesOnlyTheRowsThatMatter(long moved, String sql) {
        Laboratory.Outcome outcome = build(sql, Laboratory.ELSEWHERE);
        // The result is counted as it is computed, and again as it is loaded.
        assertThat(outcome.step().rows() - 2L * lab.ask(sql, tables).rows().size())
                .isEqualTo(moved);
        assertThat(Json.read(Json.write(outcome.plan()), Plan.class)).isEqualTo(outcome.plan());
    }

    @Test
    void keepsAJoinThatMultipliesRowsInDuckDb() {
        Plan plan = lab.plan("FROM <customers> a JOIN <customers> b USING (region)", tables, Laboratory.ELSEWHERE);
        assertThat(plan.subqueries()).isEmpty();
        assertThat(plan.whyNotDirect()).contains("a join that multiplies rows");
    }

    @Test
    void keepsAJoinThatNoIndexServesFromMariaDb() {
        String sql = "SELECT count(*) FROM <items> a JOIN <items> b ON a.code = b.code";
        assertThat(lab.plan(sql, tables, Laboratory.ELSEWHERE).whyNotDirect()).contains("no good plan");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "items"})
    void movesNoRowWhereTheTargetIsTheSource(String table) {
        Address source = tables.get(table);
        Address target = new Address(
                source.connection(), new Relation(null, source.relation().schema(), "counted"));
        Laboratory.Outcome outcome = build("SELECT id % 3 AS n, count(*) AS c FROM <" + table + "> GROUP BY 1", target);
        assertThat(outcome.step().survived()).isEmpty();
        assertThat(outcome.plan().direct().inPlace()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "id, region"})
    void showsAnOlderSnapshotWholeRowsAfterABuildInPlace(String columns) throws SQLException {
        Address target = Laboratory.address(postgres, "rebuilt");
        build("SELECT id FROM <customers>", target);
        try (Connection reader = postgres.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            build("SELECT " + columns + " FROM <customers>", target);
            try (ResultSet count = statement.executeQuery("SELECT count(*) FROM rebuilt")) {
                count.next();
                assertThat(count.getLong(1)).isEqualTo(6000);
            }
        }
    }

    /** Every third key finds a row, and no row may come twice although the collation takes k7 for K7. */
    @ParameterizedTest
    @CsvSource({"items, id, '', 40000", "items, code, k, 40000", "orders, id, '', 20000"})
    void readsEachRowOnceForThreeHundredThousandKeys(String name, String column, String prefix, long rows) {
        List<String> keys = IntStream.range(0, 300_000)
                .mapToObj(
                        index -> prefix.isEmpty() || index < 150_000 ? prefix + index * 3 : "K" + (index - 150_000) * 3)
                .toList();
        Address address = tables.get(name);
        Step step = new Step();
        SourceTable table = lab.connector(address.connection()).table(address, step);
        Scan scan = new Scan(
                List.of(column), new Filter.Term(column, Filter.Operator.IN, keys), Scan.Chunking.AUTOMATIC, 1);
        try (Rows read = table.read(scan, step)) {
            for (VectorSchemaRoot batch; (batch = read.slices().getFirst().next()) != null; ) {
                batch.close();
            }
        }
        assertThat(step.rows()).isEqualTo(rows);
    }

    private Laboratory.Outcome build(String sql, Address target) {
        Laboratory.Outcome outcome = lab.build(sql, tables, target);
        assertThat(outcome.failure()).isNull();
        Laboratory.Table expected = lab.ask(sql, tables);
        assertThat(lab.read(target, expected.columns())).isEqualTo(expected.rows());
        return outcome;
    }
}
