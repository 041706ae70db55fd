package dev.dvt.connectors.lake;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.Gap;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The contract, and what else Delta and Iceberg both promise. */
public abstract class LakeContract extends ConnectorContract {
    protected static final Delta APPEND = new Delta(Delta.Strategy.APPEND, List.of(), List.of());
    protected static final Delta MERGE = new Delta(Delta.Strategy.MERGE, List.of("id"), List.of("version"));

    /** Runs Python in which {@code read(name, condition=None)} gives a table as Arrow. The condition is SQL. */
    protected abstract List<String> python(String code);

    /** The local folder of a table. */
    protected abstract Path folder(String table);

    @Override
    public Set<Gap> gaps() {
        return Set.of(Gap.NO_SQL, Gap.NO_USERS);
    }

    /** A bucket takes deltas for some of its tables only, and so does not declare the ability. */
    @Override
    public boolean can(Target.Ability ability) {
        return ability == Target.Ability.APPLIES_DELTAS || super.can(ability);
    }

    /** Each load is a commit, and each read plans a scan. */
    @Override
    public boolean hasSlowStatements() {
        return true;
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return Fidelity.EXACT;
    }

    @Override
    public Set<String> refusedSamples() {
        return Set.of(
                "hugeint extremes",
                "uhugeint extremes",
                "date infinity",
                "timestamp infinity",
                "timestamptz infinity",
                "timestamp_ns");
    }

    /** The rows as the other library reads them, sorted. */
    protected List<String> theirRows(String table) {
        return python("for row in sorted('|'.join(map(str, row.values())) for row in read('" + table
                + "').to_pylist()): print(row)");
    }

    protected Load landPartitioned(String table, String query, String... columns) {
        Data data = bench().data(query);
        Load plain = bench().newLoad(table, data);
        Load load = new Load(
                partitioned(plain.address(), columns), plain.landings(), plain.run(), plain.extractedAt(), List.of());
        bench().publish(load, data, Feed.SLICES);
        return load;
    }

    private static Address partitioned(Address address, String... columns) {
        return new Address(
                address.connection(), address.relation(), null, new Address.Filing(null, List.of(columns), false));
    }

    protected List<Path> dataFiles(String table) {
        try (Stream<Path> files = Files.walk(folder(table))) {
            return files.filter(file -> NewFile.isOwn(file.toString())).toList();
        } catch (NoSuchFileException none) {
            return List.of();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    protected List<String> where(String table, String column, Filter.Operator operator, String... values) {
        SourceTable source = bench().table(table);
        Scan scan =
                new Scan(List.of("id"), new Filter.Term(column, operator, List.of(values)), Scan.Chunking.AUTOMATIC, 1);
        return bench().rows(bench().extract(source, scan));
    }

    @Test
    void theOtherLibraryReadsEachTypeAndTrustsItsStatistics() {
        bench().land("kinds", """
                SELECT 1 AS id, '-128'::TINYINT AS tiny, 18446744073709551615::UBIGINT AS big, 0.1::DOUBLE AS ratio,
                    '-1234567890123456789012345678.0123456789'::DECIMAL(38,10) AS exact, 'naïve 🎉' AS "Mixed Case", '\\x00\\xFF'::BLOB AS bytes,
                    true AS flag, DATE '1582-10-08' AS born, TIMESTAMP '1969-12-31 23:59:59.999999' AS wall,
                    TIMESTAMPTZ '2024-04-06 13:30:00.000001+00' AS instant, TIME '23:59:59.999999' AS clock,
                    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::UUID AS uid, INTERVAL 3 DAYS AS span, [{n: 1}, NULL] AS items,
                    MAP {'k': [2.5::DECIMAL(4,1)]} AS lookup""");

        assertThat(theirRows("kinds"))
                .containsExactly(
                        "1|-128|18446744073709551615|0.1|-1234567890123456789012345678.0123456789|naïve 🎉|b'\\x00\\xff'|True"
                                + "|1582-10-08|1969-12-31 23:59:59.999999|2024-04-06 13:30:00.000001+00:00|23:59:59.999999"
                                + "|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|3 days|[{'n': 1}, None]|[('k', [Decimal('2.5')])]");
        assertThat(python("""
                        for condition in ["id = 1", "born = '1582-10-08'", "wall = '1969-12-31T23:59:59.999999'", "flag = true",
                                "instant = '2024-04-06T13:30:00.000001+00:00'", "\\"Mixed Case\\" = 'naïve 🎉'", "id = 2"]:
                            print(read('kinds', condition).num_rows)""")).containsExactly("1", "1", "1", "1", "1", "1", "0");
    }

    @Test
    void theOtherLibraryFollowsEachStrategyAndEachChangeOfColumns() {
        bench().land("stock", bench().numbered(2, 1));
        bench().apply("stock", "SELECT 2 AS id, 2 AS version", APPEND);
        bench().apply("stock", "FROM (VALUES (1, 3), (3, 3)) t(id, version)", MERGE);
        bench().apply(
                        "stock",
                        "FROM (VALUES (2, 4), (2, 5)) t(id, version)",
                        new Delta(Delta.Strategy.DELETE_INSERT, List.of("id"), List.of()));
        bench().apply("stock", "SELECT 9 AS id, 9 AS version WHERE false", MERGE);
        assertThat(theirRows("stock")).containsExactly("0|1", "1|3", "2|4", "2|5", "3|3");

        bench().land("stock", "SELECT 'a' AS version, TIMESTAMP '2024-01-01' AS added");
        assertThat(theirRows("stock")).containsExactly("a|2024-01-01 00:00:00");
        bench().land("stock", bench().numbered(0, 1));
        assertThat(theirRows("stock")).isEmpty();
    }

    @Test
    void partitionsByAwkwardValuesAndMovesARowBetweenPartitions() {
        String rows = """
                FROM (VALUES (1, 'a/b=c %41+é', DATE '1582-10-08', TIMESTAMP '2024-01-01 01:02:03.000004', 1.50::DECIMAL(5,2)),
                    (2, NULL, NULL, NULL, NULL), (3, 'none', DATE '2024-02-29', TIMESTAMP '1969-12-31 23:59:59', 20)) t(id, version, born, wall, price)""";
        Address address = landPartitioned("stock", rows, "VERSION", "born", "wall", "price")
                .address();
        assertThat(bench().target().applies(address, MERGE, new Step())).isTrue();
        assertThat(bench().target().applies(partitioned(address, "born"), MERGE, new Step()))
                .isFalse();
        bench().apply("stock", "SELECT 3 AS id, 'moved' AS version", MERGE);

        assertThat(bench().read("stock"))
                .containsExactly(
                        "1|a/b=c %41+é|1582-10-08|2024-01-01 01:02:03.000004|1.50",
                        "2|NULL|NULL|NULL|NULL", "3|moved|2024-02-29|1969-12-31 23:59:59|20.00");
        assertThat(theirRows("stock"))
                .containsExactly(
                        "1|a/b=c %41+é|1582-10-08|2024-01-01 01:02:03.000004|1.50",
                        "2|None|None|None|None", "3|moved|2024-02-29|1969-12-31 23:59:59|20.00");
        assertThat(where("stock", "born", Filter.Operator.EQUAL, "1582-10-08")).containsExactly("1");
        assertThat(where("stock", "wall", Filter.Operator.EQUAL, "2024-01-01 01:02:03.000004"))
                .containsExactly("1");
        assertThat(where("stock", "version", Filter.Operator.IS_NULL)).containsExactly("2");

        bench().land("stock", bench().numbered(1, 7));
        assertThat(theirRows("stock")).containsExactly("0|7");
    }

    @Test
    void refusesPartitionsThatItCannotKeep() {
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> landPartitioned("stock", "SELECT 1 AS id, 2 AS part", "nope"),
                "nope");
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> landPartitioned("stock", "SELECT 1 AS id, [2] AS part", "part"),
                "part");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> landPartitioned("stock", "SELECT 1 AS id, repeat('é', 61) AS part", "part"),
                "120 bytes");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> bench().land("stock", "SELECT 1 AS id, [{d: DATE 'infinity'}] AS deep"),
                "deep");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench().table("stock"));
    }

    @Test
    void opensOnlyTheFilesThatAFilterOrAMergeCanTouch() throws IOException {
        bench().land("stock", bench().numbered(10, 1));
        Path first = dataFiles("stock").getFirst();
        bench().apply("stock", "SELECT (range + 10)::INTEGER AS id, 1 AS version FROM range(2)", APPEND);
        Files.delete(first);

        bench().apply("stock", "SELECT 11 AS id, 2 AS version", MERGE);
        assertThat(where("stock", "id", Filter.Operator.GREATER, "9")).containsExactly("10", "11");
        assertThat(where("stock", "version", Filter.Operator.IN, "2", "3")).containsExactly("11");
        String[] keys = IntStream.range(11, 1000).mapToObj(String::valueOf).toArray(String[]::new);
        assertThat(where("stock", "id", Filter.Operator.IN, keys)).containsExactly("11");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> bench().read("stock"),
                first.getFileName().toString());
        Files.writeString(first, "no Parquet file at all");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> bench().read("stock"),
                first.getFileName().toString());
    }

    @Test
    void aMergeKeepsTheColumnsThatItDoesNotGive() {
        bench().land("stock", "FROM (VALUES (1, {a: 'x'}, 1), (2, {a: 'y'}, 2)) t(id, part, version)");
        bench().apply("stock", "FROM (VALUES (3, 2), (4, 3)) t(version, id)", MERGE);

        assertThat(bench().read("stock")).containsExactly("1|{'a': x}|1", "2|{'a': y}|3", "3|NULL|4");
    }

    @Test
    void aLoadFitsItsFilesToTheTableThatARivalHasMade() {
        Data rival = bench().data("SELECT 'x' AS other, 7 AS part, 1 AS id");
        Load earlier = bench().newLoad("stock", rival);
        Data own = bench().data("SELECT 5 AS id, [{n: 6}] AS part");
        try (Target.Staged staged = bench().stage(bench().newLoad("stock", own), own, Feed.DUCK)) {
            bench().publish(earlier, rival, Feed.DUCK);
            staged.publish();
        }

        assertThat(bench().read("stock")).containsExactly("5|[{'n': 6}]");
        assertThat(theirRows("stock")).containsExactly("5|[{'n': 6}]");
    }

    @Test
    void dropsItsFilesAndNoOthers() throws IOException {
        Load load = bench().land("stock", bench().numbered(2, 1));
        bench().apply("stock", "SELECT 1 AS id, 2 AS version", MERGE);
        Path stranger = Files.writeString(folder("stock").resolve("notes.txt"), "mine");

        assertThat(bench().target().drop(load.address(), new Step())).isTrue();
        try (Stream<Path> left = Files.walk(folder("stock"))) {
            assertThat(left.filter(Files::isRegularFile)
                            .filter(file -> !file.toString().contains(LocalObjects.HIDDEN)))
                    .containsExactly(stranger);
        }
        bench().land("stock", bench().numbered(1, 3));
        assertThat(theirRows("stock")).containsExactly("0|3");
    }
}
