package dev.dvt.connectors.iceberg;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.lake.LakeContract;
import dev.dvt.connectors.lake.TestingPython;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg tables in a local warehouse, with pyiceberg and Apache's Java library as the other readers and writers. */
class IcebergTableTest extends LakeContract {
    private static final String PRELUDE = """
            import datetime, decimal, uuid
            import pyarrow as pa, pyarrow.parquet as pq
            from pyiceberg.catalog.rest import RestCatalog
            from pyiceberg.transforms import *
            from pyiceberg.types import *
            catalog = RestCatalog('test', uri=url)
            def read(name, condition=None): return catalog.load_table(('shop', name)).scan(condition or 'true').to_arrow()
            """;

    private TestingCatalog server;
    private Path warehouse;

    @Override
    protected TestingDatabase createDatabase(Path project) throws IOException {
        warehouse = project.resolve("warehouse");
        server = new TestingCatalog(project, "file://" + warehouse, Map.of());
        return new TestingDatabase(
                new Output("ice", "iceberg", Map.of("endpoint", server.url(), "schema", "shop"), project),
                null,
                server::close);
    }

    @Override
    protected List<String> python(String code) {
        return TestingPython.run(Map.of("url", server.url(), "root", warehouse.toString()), PRELUDE + code);
    }

    @Override
    protected Path folder(String table) {
        return warehouse.resolve("shop").resolve(table);
    }

    @Override
    public Set<String> refusedSamples() {
        return Stream.concat(super.refusedSamples().stream(), Stream.of("time at end of day"))
                .collect(toSet());
    }

    private Table table(String name) {
        return server.catalog.loadTable(TableIdentifier.of("shop", name));
    }

    @Test
    void readsByFieldIdThroughRenamesDropsAndPromotions() {
        python("""
                catalog.create_namespace('shop')
                first = pa.table({'id': pa.array([1, 2], pa.int32()), 'a': ['a1', 'a2'], 'b': ['b1', 'b2'], 'gone': [7, 7], 'items': [[{'x': 1, 'y': 2}], None]})
                table = catalog.create_table('shop.sales', first.schema)
                table.append(first)
                table.delete('id = 2')
                with table.update_schema() as change:
                    change.rename_column('a', 'was a').delete_column('gone').update_column('id', LongType()).rename_column('items.x', 'z')
                with table.update_schema() as change:
                    change.rename_column('b', 'a').add_column('gone', LongType())
                table.append(pa.Table.from_pylist([{'id': 3, 'was a': 'a3', 'a': 'b3', 'items': [{'z': 5, 'y': 6}], 'gone': 8}], table.schema().as_arrow()))""");

        assertThat(bench().table("sales").columns())
                .extracting(Column::name)
                .containsExactly("id", "was a", "a", "items", "gone");
        assertThat(bench().read("sales"))
                .containsExactly("1|a1|b1|[{'z': 1, 'y': 2}]|NULL", "3|a3|b3|[{'z': 5, 'y': 6}]|8");
        assertThat(bench().target().drop(bench().address("sales"), new Step())).isFalse();
    }

    @Test
    void readsImportedFilesByTheirMappedNamesAndNeverDeletesThem() {
        python("""
                catalog.create_namespace('shop')
                rows = pa.table({'id': [1], 'old': pa.array([b'ab'], pa.binary(2))})
                table = catalog.create_table('shop.imported', rows.schema)
                pq.write_table(rows, root + '/theirs.parquet')
                table.add_files(['file://' + root + '/theirs.parquet'])
                with table.update_schema() as change:
                    change.rename_column('old', 'new')""");

        assertThat(bench().read("imported")).containsExactly("1|ab");
        assertFails(
                ErrorCode.NOT_SUPPORTED, () -> bench().apply("imported", "SELECT 2::BIGINT AS id", APPEND), "fixed[2]");
        Load load = bench().land("imported", "SELECT 2::BIGINT AS id, 'abc'::BLOB AS new");
        assertThat(theirRows("imported")).containsExactly("2|b'abc'");
        assertThat(bench().target().drop(load.address(), new Step())).isTrue();
        assertThat(warehouse.resolve("theirs.parquet")).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Year", "Month", "Day", "Hour"})
    void addsToATableThatIsPartitionedByTime(String unit) {
        bench().land("events", "SELECT 0 AS id, TIMESTAMPTZ '2024-02-29 23:30:00+00' AS seen");
        python("with catalog.load_table('shop.events').update_spec() as change: change.add_field('seen', " + unit
                + "Transform())");
        bench().apply(
                        "events",
                        "FROM (VALUES (1, TIMESTAMPTZ '1969-12-31 23:59:59.5+00'), (2, TIMESTAMPTZ '2024-02-29 23:30:00+00')) t(id, seen)",
                        APPEND);

        assertThat(python("""
                        for moment in ['1969-12-31T23:59:59.500000', '2024-02-29T23:30:00']:
                            print(sorted(read('events', f"seen = '{moment}+00:00'")['id'].to_pylist()))""")).containsExactly("[1]", "[0, 2]");
        assertThat(where("events", "seen", Filter.Operator.LESS, "1970-01-01 00:00:00.000000"))
                .containsExactly("1");

        table("events").updateSpec().addField(Expressions.bucket("id", 4)).commit();
        assertFails(
                ErrorCode.NOT_SUPPORTED, () -> bench().apply("events", "SELECT 3 AS id", APPEND), "bucket[4] of id");
    }

    @Test
    void appliesPositionAndEqualityDeletesToTheFilesThatTheyHoldFor() {
        landPartitioned(
                "stock",
                "SELECT (range % 4)::INTEGER AS id, (range // 4)::INTEGER AS version FROM range(8)",
                "version");
        Table table = table("stock");
        DataFile file = StreamSupport.stream(
                        table.currentSnapshot().addedDataFiles(table.io()).spliterator(), false)
                .filter(each -> each.partition().get(0, Integer.class) == 0)
                .findFirst()
                .orElseThrow();
        String position = "SELECT " + Duck.literal(file.location()) + " AS file_path, file_row_number AS pos FROM "
                + Duck.literal(file.location().substring("file://".length())) + " WHERE id = 0";
        table.newRowDelta()
                .addDeletes(deletes(table, position, "{file_path: 2147483546, pos: 2147483545}")
                        .ofPositionDeletes()
                        .withPartition(file.partition())
                        .build())
                .addDeletes(deletes(table, "SELECT unnest([1, 2]) AS id", "{id: 1}")
                        .ofEqualityDeletes(1)
                        .withPartition(file.partition())
                        .build())
                .commit();
        bench().apply("stock", "SELECT 2 AS id, 0 AS version", APPEND);

        List<String> left = List.of("0|1", "1|1", "2|0", "2|1", "3|0", "3|1");
        assertThat(bench().read("stock")).isEqualTo(left);
        assertThat(bench().target()
                        .inspect(bench().address("stock"), new Step())
                        .orElseThrow()
                        .rows())
                .isEqualTo(6);

        table.refresh();
        table.updateSpec().removeField("version").commit();
        table.newRowDelta()
                .addDeletes(deletes(table, "SELECT 1 AS version", "{version: 2}")
                        .ofEqualityDeletes(2)
                        .build())
                .commit();
        bench().apply("stock", "FROM (VALUES (3, 1), (0, 1)) t(id, version)", MERGE);
        assertThat(bench().read("stock")).containsExactly("0|1", "2|0", "3|1");
    }

    private FileMetadata.Builder deletes(Table table, String query, String ids) {
        Path file = warehouse.resolve(bench().newName() + ".parquet");
        try (Duck duck = new Duck(warehouse, null);
                DuckSession session = duck.session(new Step())) {
            long rows = session.execute(
                    "write deletes",
                    "COPY (" + query + ") TO " + Duck.literal(file.toString()) + " (FIELD_IDS " + ids + ")");
            return FileMetadata.deleteFileBuilder(table.spec())
                    .withPath(file.toString())
                    .withRecordCount(rows)
                    .withFileSizeInBytes(file.toFile().length());
        }
    }

    /** By a deletion vector for the file that was added last. */
    static void deleteRows(Table table, long... positions) throws IOException {
        table.updateProperties().set("format-version", "3").commit();
        DataFile file =
                table.currentSnapshot().addedDataFiles(table.io()).iterator().next();
        BaseDVFileWriter vectors = new BaseDVFileWriter(
                OutputFileFactory.builderFor(table, 1, 1)
                        .format(FileFormat.PUFFIN)
                        .build(),
                _ -> null);
        try (vectors) {
            LongStream.of(positions).forEach(position -> vectors.delete(file.location(), position, table.spec(), null));
        }
        table.newRowDelta()
                .addDeletes(vectors.result().deleteFiles().getFirst())
                .commit();
    }

    @Test
    void readsDeletionVectorsAndDefaultsOfFormatThree() throws IOException {
        bench().land("stock", bench().numbered(4, 1));
        Table table = table("stock");
        deleteRows(table, 0, 2);
        table.updateSchema()
                .addColumn("since", Types.DateType.get(), Literal.of(19782))
                .commit();
        assertThat(bench().read("stock")).containsExactly("1|1|2024-02-29", "3|1|2024-02-29");

        table.updateSchema().updateColumnDefault("since", Literal.of(19783)).commit();
        bench().apply("stock", "FROM (VALUES (3, 2), (4, 4)) t(id, version)", MERGE);
        assertThat(theirRows("stock")).containsExactly("1|1|2024-02-29", "3|2|2024-02-29", "4|4|2024-03-01");

        table("stock").updateSchema().addColumn("any", Types.VariantType.get()).commit();
        assertThat(where("stock", "version", Filter.Operator.EQUAL, "2")).containsExactly("3");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> bench().read("stock"), "any", "variant");
    }

    @Test
    void takesTheNameOfAMetadataTableForAnyOther() {
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench().table("history"));
        bench().land("history", bench().numbered(1, 1));
        assertThat(bench().read("history")).containsExactly("0|1");
    }

    @Test
    void losesNoRivalsCommit() {
        bench().land("stock", bench().numbered(1, 1));
        AtomicBoolean first = new AtomicBoolean(true);
        server.front = (request, catalog) -> {
            if (request.isCommit() && first.getAndSet(false)) {
                python(
                        "table = catalog.load_table('shop.stock'); table.append(pa.table({'id': [1, 2], 'version': [5, 5]}, table.schema().as_arrow()))");
            }
            return catalog.get();
        };
        bench().apply("stock", bench().numbered(2, 9).query(), MERGE);

        assertThat(theirRows("stock")).containsExactly("0|9", "1|9", "2|5");
        assertThat(dataFiles("stock"))
                .as("the first build's file and the merge's")
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut before", "cut after", "500 after", "repeated"})
    void anAppendWhoseAnswerIsLostCountsOnce(String fault) {
        bench().land("stock", bench().numbered(1, 1));
        Data data = bench().numbered(1, 2);
        Load load = bench().newLoad("stock", data, APPEND, Hooks.NONE);
        AtomicBoolean first = new AtomicBoolean(true);
        server.front = (request, catalog) -> {
            if (!request.isCommit() || !first.getAndSet(false)) {
                return catalog.get();
            }
            if (!fault.equals("cut before")) {
                assertThat(catalog.get().status()).isEqualTo(200);
            }
            return fault.startsWith("cut")
                    ? null
                    : fault.equals("repeated") ? catalog.get() : TestingCatalog.error(500, "Broken", "try later");
        };
        if (!fault.equals("repeated")) {
            assertFails(ErrorCode.CONNECTION_LOST, () -> bench().publish(load, data, Feed.DUCK));
        }

        assertThat(bench().publish(load, data, Feed.DUCK)).isEqualTo(load.publication(1));
        assertThat(bench().read("stock")).containsExactly("0|1", "0|2");
    }

    @Test
    void aRebuildKeepsWhatTheOwnerHasSet() {
        bench().land("stock", bench().numbered(1, 1));
        Table table = table("stock");
        long first = table.currentSnapshot().snapshotId();
        table.updateProperties().set("owner", "sales").commit();
        table.updateSchema().updateColumnDoc("id", "the key").commit();

        bench().land("stock", bench().numbered(1, 2));
        assertThat(table("stock").schema().findField("id").doc()).isEqualTo("the key");
        bench().land("stock", "SELECT 'a' AS other");
        assertThat(table("stock").properties()).containsEntry("owner", "sales");
        assertThat(python("print(catalog.load_table('shop.stock').scan(snapshot_id=" + first
                        + ").to_arrow().to_pylist())"))
                .containsExactly("[{'id': 0, 'version': 1}]");
    }
}
