package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.Stores;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of tests that submit a project on PostgreSQL to the shared cluster. Only the workers' profile has the right
 * password. Its outputs are all the one database: {@code warehouse}, {@code crm}, and {@code capped} with one connection.
 */
abstract class ClusterProject {
    static final String FEDERATED = "{{ config(materialized='f_table') }}\n";
    static final String SUBMITTERS_PASSWORD = "not-the-workers-password";

    private static final Pattern RUN_ID = Pattern.compile("Submitted run (\\S+):");

    @TempDir
    Path project;

    TestingCluster cluster;
    TestingDatabase database;

    private Connection gate;

    @BeforeEach
    void createProject() throws Exception {
        cluster = TestingCluster.get();
        database = TestingPostgres.createDatabase(project);
        gate = database.connect();
        database.execute(
                "create table towns (id int, town text); insert into towns values (1, 'north'), (2, 'south')",
                "create table sales (id int, amount int); insert into sales values (1, 2), (2, 40)",
                "create view gated as select 1 as n where pg_advisory_xact_lock_shared(1) is not null");
        Files.writeString(cluster.folder().resolve("profiles.yml"), profile(TestingServer.PASSWORD));
        write("profiles.yml", profile(SUBMITTERS_PASSWORD));
        write("dbt_project.yml", "name: shop\nprofile: shop\n");
        write("dvt_project.yml", "store: " + store() + "\n");
        write("models/sources.yml", """
                sources:
                  - {name: crm, schema: public, connection: crm, tables: [{name: towns}, {name: sales}, {name: gated}]}
                """);
    }

    @AfterEach
    void dropDatabase() throws SQLException {
        gate.close();
        database.close();
    }

    String store() {
        return cluster.bucket().location() + "/" + project.getFileName();
    }

    private String profile(String password) {
        Map<String, Object> server = database.outputWith("password", password).fields();
        Map<String, Object> capped = new HashMap<>(server);
        capped.put("max_connections", 1);
        Map<String, Object> outputs = Map.of(
                "warehouse",
                server,
                "crm",
                server,
                "capped",
                capped,
                "exports",
                Map.of("type", "filesystem", "path", "exports"));
        return Json.write(Map.of("shop", Map.of("target", "warehouse", "outputs", outputs)));
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(project.resolve(file).getParent());
        Files.writeString(project.resolve(file), text);
    }

    /** A command that talks to Temporal. It runs in this JVM, which is much quicker than a new one. */
    DvtProcess.Result dvt(String... words) {
        return dvt(Map.of(), words);
    }

    DvtProcess.Result dvt(Map<String, String> variables, String... words) {
        Map<String, String> environment = cluster.environment();
        environment.putAll(variables);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int exitCode =
                Main.run(List.of(words), new Shell(project, environment, new PrintStream(output, true, UTF_8), false));
        // Whatever else logs in this JVM must not write into the project.
        LogFile.silence();
        return new DvtProcess.Result(exitCode, output.toString(UTF_8));
    }

    /** A command that runs the models itself, with the workers' credentials. */
    DvtProcess.Result embedded(String... words) throws Exception {
        Map<String, String> environment = cluster.environment();
        environment.put("DBT_PROFILES_DIR", cluster.folder().toString());
        return new DvtProcess(project, environment, words).await();
    }

    static String succeeded(DvtProcess.Result result) {
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    static String runId(String output) {
        return RUN_ID.matcher(output)
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError(output))
                .group(1);
    }

    /** Reads of the view {@code gated} wait on the server from now on. */
    void closeGate() throws SQLException {
        onGate("select pg_advisory_lock(1)");
    }

    void openGate() throws SQLException {
        onGate("select pg_advisory_unlock(1)");
    }

    private void onGate(String sql) throws SQLException {
        try (Statement statement = gate.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The ids of the server's processes that wait at the gate. */
    List<String> atGate() {
        return database.rows(
                "select pid from pg_stat_activity where wait_event = 'advisory' and datname = current_database()");
    }

    void awaitAtGate(int reads) throws Exception {
        Patience.until(reads + " reads wait at the gate", () -> atGate().size() == reads);
    }

    /** The name of each object in this project's store, from the store's root. */
    List<String> stored() {
        String root = project.getFileName() + "/";
        return cluster.bucket().objects().stream()
                .filter(key -> key.startsWith(root))
                .map(key -> key.substring(root.length()))
                .toList();
    }

    Store openStore() {
        return Stores.open(store(), project.resolve(".dvt/copies"), cluster.environment());
    }

    /** See {@link ReplayTest}. */
    void record(String name, String workflowId) throws IOException {
        ReplayTest.record(cluster.temporal(), workflowId, name);
    }
}
