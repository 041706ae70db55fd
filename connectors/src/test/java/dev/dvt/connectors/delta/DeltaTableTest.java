package dev.dvt.connectors.delta;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.azure.TestingAzurite;
import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.connectors.bucket.TableFolder;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.connectors.folder.FolderBucket;
import dev.dvt.connectors.gcs.TestingGcs;
import dev.dvt.connectors.lake.LakeContract;
import dev.dvt.connectors.lake.TestingPython;
import dev.dvt.connectors.s3.TestingMinio;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.Bucket;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Delta tables in a local folder, with deltalake as the other reader and writer. */
class DeltaTableTest extends LakeContract {
    private static final String PRELUDE = """
            import datetime, decimal, json, os, struct, zlib
            import pyarrow as pa, pyarrow.parquet as pq
            from deltalake import DeltaTable, QueryBuilder, write_deltalake
            def path(name): return os.path.join(root, name)
            def read(name, condition=None):
                query = QueryBuilder().register('t', DeltaTable(path(name)))
                return pa.table(query.execute('select * from t where ' + (condition or 'true')).read_all())
            """;

    private Path root;

    @Override
    protected TestingDatabase createDatabase(Path project) {
        root = project.resolve("the lake");
        return TestingDatabase.withoutSql(
                new Output("lake", "filesystem", Map.of("path", "the lake", "format", "delta"), project));
    }

    @Override
    protected List<String> python(String code) {
        return TestingPython.run(Map.of("root", root.toString()), PRELUDE + code);
    }

    @Override
    protected Path folder(String table) {
        return root.resolve(table);
    }

    private Path log(String table, int version, String suffix) {
        return folder(table).resolve("_delta_log").resolve("%020d.%s".formatted(version, suffix));
    }

    @Test
    void readsPartitionsAddedColumnsAndDeletesFromACheckpoint() throws IOException {
        python("""
                first = pa.table({'id': [1, 2, 3], 'point': [{'x': 1}, None, {'x': 3}], 'region': ['a/b %41+é', None, 'x'],
                    'day': [datetime.date(2024, 2, 29)] * 3})
                write_deltalake(path('sales'), first, partition_by=['region', 'day'])
                later = pa.table({'id': [4], 'region': ['x'], 'day': [datetime.date(2024, 3, 1)], 'point': [{'x': 4, 'y': 'new'}],
                    'price': [decimal.Decimal('2.50')]})
                write_deltalake(path('sales'), later, mode='append', schema_mode='merge')
                DeltaTable(path('sales')).create_checkpoint()
                DeltaTable(path('sales')).delete('id = 3')""");
        Files.delete(log("sales", 0, "json"));

        assertThat(bench().read("sales"))
                .containsExactly(
                        "1|{'x': 1, 'y': NULL}|a/b %41+é|2024-02-29|NULL",
                        "2|NULL|NULL|2024-02-29|NULL", "4|{'x': 4, 'y': new}|x|2024-03-01|2.50");
        assertThat(where("sales", "day", Filter.Operator.GREATER, "2024-02-29")).containsExactly("4");
        assertThat(bench().target().drop(bench().address("sales"), new Step())).isFalse();

        bench().apply(
                        "sales",
                        "SELECT 2::BIGINT AS id, 'y' AS region",
                        new Delta(Delta.Strategy.MERGE, List.of("id"), List.of("region")));
        assertThat(theirRows("sales")).hasSize(3).contains("2|None|y|2024-02-29|None");
    }

    /** deltalake writes neither, so the log is spelled out, and deltalake confirms what it means. */
    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void readsAndChangesATableWithColumnMappingAndDeletionVectors(String mode) {
        python("mode = '" + mode + "'\n" + """
                import pyroaring
                def field(name, kind, id): return {'name': name, 'type': kind, 'nullable': True,
                    'metadata': {'delta.columnMapping.id': id, 'delta.columnMapping.physicalName': f'col-{id}'}}
                def stored(id, kind): return pa.field(f'col-{id}', kind, metadata={'PARQUET:field_id': str(id)})
                schema = {'type': 'struct', 'fields': [field('id', 'integer', 1), field('version', 'integer', 3),
                    field('point', {'type': 'struct', 'fields': [field('x y', 'string', 5)]}, 4), field('part', 'string', 6)]}
                os.makedirs(path('mapped/_delta_log'))
                columns = pa.schema([stored(2, pa.int32()), stored(3, pa.int32()), stored(1, pa.int32()), stored(4, pa.struct([stored(5, pa.string())]))])
                pq.write_table(pa.table([[0] * 4, [1] * 4, [0, 1, 2, 3], [{'col-5': 'p'}] * 4], schema=columns), path('mapped/a b.parquet'), row_group_size=3)
                vector = struct.pack('<iqi', 1681511377, 1, 0) + pyroaring.BitMap([0, 3]).serialize()
                with open(path('mapped/deletion_vector_00000000-0000-0000-0000-000000000000.bin'), 'wb') as out:
                    out.write(b'\\1' + struct.pack('>i', len(vector)) + vector + struct.pack('>I', zlib.crc32(vector)))
                features = ['columnMapping', 'deletionVectors']
                actions = [{'protocol': {'minReaderVersion': 3, 'minWriterVersion': 7, 'readerFeatures': features, 'writerFeatures': features}},
                    {'metaData': {'id': 'one', 'format': {'provider': 'parquet', 'options': {}}, 'schemaString': json.dumps(schema), 'partitionColumns': ['part'],
                        'configuration': {'delta.columnMapping.mode': mode, 'delta.columnMapping.maxColumnId': '6', 'delta.enableDeletionVectors': 'true'}}},
                    {'add': {'path': 'a%20b.parquet', 'partitionValues': {'col-6': 'q'}, 'size': os.path.getsize(path('mapped/a b.parquet')),
                        'modificationTime': 1, 'dataChange': True, 'stats': '{"numRecords": 4}',
                        'deletionVector': {'storageType': 'u', 'pathOrInlineDv': '0' * 20, 'offset': 1, 'sizeInBytes': len(vector), 'cardinality': 2}}}]
                with open(path('mapped/_delta_log/' + '0' * 20 + '.json'), 'w') as out:
                    out.writelines(json.dumps(action) + '\\n' for action in actions)""");

        assertThat(theirRows("mapped")).containsExactly("1|1|{'x y': 'p'}|q", "2|1|{'x y': 'p'}|q");
        assertThat(bench().read("mapped")).containsExactly("1|1|{'x y': p}|q", "2|1|{'x y': p}|q");
        assertThat(bench().target()
                        .inspect(bench().address("mapped"), new Step())
                        .orElseThrow()
                        .rows())
                .isEqualTo(2);

        bench().apply(
                        "mapped",
                        "FROM (VALUES (2, 7, {\"x y\": 'r'}), (3, 7, {\"x y\": 'r'})) t(id, version, point)",
                        MERGE);
        assertThat(theirRows("mapped"))
                .containsExactly("1|1|{'x y': 'p'}|q", "2|7|{'x y': 'p'}|q", "3|7|{'x y': 'r'}|None");

        bench().land("mapped", "SELECT 'new' AS id, [{n: 1}] AS items");
        assertThat(theirRows("mapped")).containsExactly("new|[{'n': 1}]");
        assertThat(bench().read("mapped")).containsExactly("new|[{'n': 1}]");
    }

    @Test
    void writesACheckpointThatHoldsTheRecord() throws IOException {
        Load last = landPartitioned("stock", "SELECT 0 AS id, NULL::INTEGER AS version", "version");
        for (int version = 1; version <= 10; version++) {
            last = bench().apply("stock", "SELECT " + version % 3 + " + 1 AS id, " + version + " AS version", MERGE);
        }
        for (int version = 0; version < 10; version++) {
            Files.delete(log("stock", version, "json"));
        }

        assertThat(bench().target().lastPublication(last.address(), new Step())).contains(last.publication(1));
        assertThat(bench().read("stock")).containsExactly("0|NULL", "1|9", "2|10", "3|8");
        assertThat(theirRows("stock")).containsExactly("0|None", "1|9", "2|10", "3|8");
        assertThat(python("print(DeltaTable(path('stock')).to_pyarrow_table().num_rows)"))
                .containsExactly("4");
    }

    /** The rival commits between DVT's reading of the log and its put, and the put's answer is lost as well. */
    @Test
    void losesNoRivalsCommit() {
        bench().land("stock", bench().numbered(1, 1));
        AtomicInteger puts = new AtomicInteger();
        Load load = bench().newLoad("stock", bench().numbered(2, 9), MERGE, Hooks.NONE);
        publishAround(load, "putIfAbsent", put -> {
            if (puts.incrementAndGet() == 1) {
                python("""
                        columns = pa.schema({'id': pa.int32(), 'version': pa.int32()})
                        write_deltalake(path('stock'), pa.table({'id': [1, 2], 'version': [5, 5]}, schema=columns), mode='append')""");
            }
            var _ = put.get();
            return false;
        });

        assertThat(puts).hasValue(2);
        assertThat(theirRows("stock")).containsExactly("0|9", "1|9", "2|5");
        assertThat(dataFiles("stock"))
                .as("the first build's file and the merge's")
                .hasSize(2);
    }

    @Test
    void startsANewLogIfTheTableIsDroppedDuringTheUpload() {
        bench().land("stock", bench().numbered(1, 1));
        Load load = bench().newLoad("stock", bench().numbered(2, 9));
        publishAround(load, "upload", upload -> {
            var _ = upload.get();
            return bench().target().drop(load.address(), new Step());
        });

        assertThat(theirRows("stock")).containsExactly("0|9", "1|9");
    }

    /** A bucket that leaves one of its requests to the function. */
    private Bucket contested(String request, Function<Supplier<Object>, Object> around) {
        FolderBucket real = new FolderBucket(root);
        return (Bucket) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Bucket.class}, (_, method, arguments) -> {
                    Supplier<Object> call = () ->
                            ReflectionSupport.invokeMethod(method, real, arguments == null ? new Object[0] : arguments);
                    return method.getName().equals(request) ? around.apply(call) : call.get();
                });
    }

    /** Publishes two rows of version 9 through such a bucket. */
    private void publishAround(Load load, String request, Function<Supplier<Object>, Object> around) {
        Bucket contested = contested(request, around);
        Data data = bench().numbered(2, 9);
        try (Duck duck = new Duck(root.resolveSibling("spill"), null);
                Rows rows = new DuckRows(duck, "compute", data.query(), data.columns(), new Step(), () -> {});
                Target.Staged staged = new DeltaFormat()
                        .target(new TableFolder(
                                load.address(), contested, "stock/", new LocalObjects(contested, root), duck))
                        .stage(load, rows, new Step())) {
            assertThat(staged.publish()).isEqualTo(load.publication(2));
        }
    }

    @Test
    void sharesATableInS3WithDeltalake() {
        TestingBucket bucket = TestingMinio.createBucket().asOutput();
        Output output = bucket.output(root.getParent(), "delta");
        try (Workbench s3 = new Workbench(
                TestingDatabase.withoutSql(TestingDatabase.withoutSql(output).outputWith("prefix", "lake")))) {
            s3.land("stock", s3.numbered(2, 1));
            TestingPython.run(output.fields(), """
                    from deltalake import DeltaTable
                    DeltaTable(f's3://{bucket}/lake/stock', storage_options={'endpoint': endpoint_url, 'allow_http': 'true', 'region': 'us-east-1',
                        'access_key_id': access_key_id, 'secret_access_key': secret_access_key}).update({'version': 'version + 10'}, predicate='id = 0')""");
            s3.apply("stock", "SELECT 1 AS id, 2 AS version", MERGE);

            assertThat(s3.read("stock")).containsExactly("0|11", "1|2");
        }
    }

    @Test
    void landsInGcsAndAzure() throws IOException {
        for (TestingBucket bucket : List.of(TestingGcs.createBucket(), TestingAzurite.createContainer())) {
            try (Workbench cloud =
                    new Workbench(TestingDatabase.withoutSql(bucket.output(root.getParent(), "delta")))) {
                Load load = cloud.land("stock", cloud.numbered(2, 1));
                cloud.apply("stock", "SELECT 1 AS id, 2 AS version", MERGE);

                assertThat(cloud.read("stock")).containsExactly("0|1", "1|2");
                assertThat(cloud.target().drop(load.address(), new Step())).isTrue();
                assertThat(cloud.connector().tables(null, new Step())).isEmpty();
            }
        }
    }

    @Test
    void aRebuildInAnotherFormatLeavesNothingOfTheLast() {
        Data data = bench().numbered(1, 1);
        for (String format : List.of("parquet", "delta", "csv")) {
            Load plain = bench().newLoad("stock", data);
            Address address = new Address("lake", plain.address().relation(), format);
            bench().publish(
                            new Load(address, plain.landings(), plain.run(), plain.extractedAt(), List.of()),
                            data,
                            Feed.DUCK);

            assertThat(bench().read("stock")).containsExactly("0|1");
            assertThat(root.toFile().list())
                    .containsExactlyInAnyOrder(
                            LocalObjects.HIDDEN, format.equals("delta") ? "stock" : "stock." + format);
        }
    }

    @Test
    void givesAPartitionsInstantItsOffset() throws IOException {
        landPartitioned("stock", "SELECT 1 AS id, TIMESTAMPTZ '2024-01-01 01:02:03.000004+00' AS seen", "seen");

        assertThat(Files.readString(log("stock", 0, "json"))).contains("\"seen\":\"2024-01-01T01:02:03.000004Z\"");
        assertThat(bench().read("stock")).containsExactly("1|2024-01-01 01:02:03.000004+00");
        assertThat(theirRows("stock")).containsExactly("1|2024-01-01 01:02:03.000004+00:00");
    }

    @Test
    void aRebuildKeepsWhatTheOwnerHasSet() {
        bench().land("stock", bench().numbered(1, 1));
        String describe =
                "table = DeltaTable(path('stock')).metadata(); print(table.id, table.configuration['delta.logRetentionDuration'])";
        List<String> before = python(
                "DeltaTable(path('stock')).alter.set_table_properties({'delta.logRetentionDuration': 'interval 9 days'})\n"
                        + describe);
        bench().land("stock", "SELECT 'a' AS other");

        assertThat(python(describe)).isEqualTo(before);
        assertThat(python("print(DeltaTable(path('stock'), version=0).to_pyarrow_table().to_pylist())"))
                .containsExactly("[{'id': 0, 'version': 1}]");
    }

    @Test
    void respectsATablesRules() {
        python("""
                rows = pa.table({'id': [1], 'version': [1]}, schema=pa.schema([pa.field('id', pa.int32(), nullable=False), ('version', pa.int32())]))
                write_deltalake(path('ledger'), rows, configuration={'delta.appendOnly': 'true'})
                write_deltalake(path('checked'), rows)
                DeltaTable(path('checked')).alter.add_constraint({'positive': 'version > 0'})""");

        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> bench().apply("ledger", "SELECT NULL::INTEGER AS id, 1 AS version", APPEND),
                "id");
        assertFails(
                ErrorCode.NOT_SUPPORTED,
                () -> bench().apply("ledger", "SELECT 1 AS id, 2 AS version", MERGE),
                "append-only");
        assertFails(
                ErrorCode.NOT_SUPPORTED, () -> bench().land("checked", bench().numbered(1, -1)), "checkConstraints");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> landPartitioned("stock", "SELECT 1 AS id, '' AS part", "part"),
                "empty text");
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> landPartitioned("stock", "SELECT 1 AS id", "id"),
                "all of its columns");
        bench().apply("ledger", "SELECT 2 AS id, 2 AS version", APPEND);
        assertThat(theirRows("ledger")).containsExactly("1|1", "2|2");
    }

    @Test
    void namesWhatIsWrongWithALog() throws IOException {
        bench().land("stock", bench().numbered(1, 1));
        Path next = log("stock", 1, "json");

        Files.writeString(
                next,
                "{\"protocol\": {\"minReaderVersion\": 3, \"minWriterVersion\": 7, \"readerFeatures\": [\"warp\"], \"writerFeatures\": [\"warp\"]}}");
        assertFails(
                ErrorCode.NOT_SUPPORTED,
                () -> bench().read("stock"),
                "warp",
                folder("stock").toString());
        Files.writeString(
                next,
                "{\"add\": {\"path\": \"../../secret.parquet\", \"partitionValues\": {}, \"size\": 1, \"modificationTime\": 1, \"dataChange\": true}}");
        assertFails(ErrorCode.NOT_SUPPORTED, () -> bench().read("stock"), "outside", "secret.parquet");
        Files.writeString(next, "{\"add\": {\"pa");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> bench().read("stock"),
                folder("stock").toString());
        Files.move(next, log("stock", 2, "json"));
        assertFails(ErrorCode.MALFORMED_FILE, () -> bench().read("stock"), "contiguous");
    }

    @Test
    void aDropThatWasKilledBringsNoOldVersionBack() throws IOException {
        bench().land("stock", bench().numbered(1, 1));
        bench().land("stock", bench().numbered(1, 2));
        Files.createFile(folder("stock").resolve("_delta_log/_dropped_by_dvt"));
        Files.delete(log("stock", 1, "json"));

        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench().table("stock"));
        bench().land("stock", bench().numbered(1, 3));
        assertThat(theirRows("stock")).containsExactly("0|3");
        assertThat(dataFiles("stock")).hasSize(1);
    }

    @Test
    void aRebuildInAnotherFormatLeavesATableWithAnotherWritersRows() {
        bench().land("stock", "SELECT 1::BIGINT AS id");
        python("write_deltalake(path('stock'), pa.table({'id': [2]}), mode='append')");
        Data data = bench().data("SELECT 3 AS id");
        Load plain = bench().newLoad("stock", data);
        Address address = new Address("lake", plain.address().relation(), "csv");
        bench().publish(
                        new Load(address, plain.landings(), plain.run(), plain.extractedAt(), List.of()),
                        data,
                        Feed.DUCK);

        assertThat(bench().read("stock")).containsExactly("3");
        assertThat(theirRows("stock")).containsExactly("1", "2");
    }

    @Test
    void aRebuildInAnotherFormatLeavesWhatANewerRunCommitsAtTheLastMoment() {
        Load outdated = bench().land("stock", bench().numbered(1, 1));
        Bucket contested = contested("put", put -> {
            bench().land("stock", bench().numbered(1, 2));
            return put.get();
        });
        try (Duck duck = new Duck(root.resolveSibling("spill"), null)) {
            new DeltaFormat()
                    .retire(
                            new TableFolder(
                                    outdated.address(), contested, "stock/", new LocalObjects(contested, root), duck),
                            outdated.publication(1),
                            new Step());
        }

        assertThat(bench().read("stock")).containsExactly("0|2");
    }
}
