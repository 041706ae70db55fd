package dev.dvt.project;

import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** A project in a folder, with DuckDB as its default target, and inputs whose only table is {@code towns}. */
final class TestProject implements MirrorInputs, DbtListener {
    static final String PASSWORD = "Tr0ub4dor&3";

    final Path directory;
    final Map<String, String> environment = new HashMap<>(System.getenv());
    final List<DbtEvent> events = new CopyOnWriteArrayList<>();
    final List<String> requests = new CopyOnWriteArrayList<>();

    TestProject(Path directory) {
        this.directory = directory;
        environment.keySet().removeIf(name -> name.startsWith("DBT_"));
        write("dbt_project.yml", "name: shop\nprofile: shop\n");
        write("profiles.yml", """
                shop:
                  target: home
                  outputs:
                    home: {type: duckdb, path: home.duckdb, schema: mart, threads: 2, password: "%s"}
                    away: {type: postgres, host: 127.0.0.1, dbname: far, schema: sales}
                    twin: {type: postgres, host: 127.0.0.1, dbname: near, schema: sales}
                    lake: {type: filesystem, path: lake}
                    unset: {type: postgres, schema: x, password: "{{ env_var('NEVER_SET') }}"}
                """.formatted(PASSWORD));
    }

    TestProject write(String path, String text) {
        Disk.write(directory.resolve(path), text);
        return this;
    }

    TestProject federated(String name, String config, String sql) {
        return write("models/" + name + ".sql", "{{ config(materialized='f_table'" + config + ") }}\n" + sql);
    }

    Project open(String... words) {
        List<String> arguments = List.of(words).subList(1, words.length);
        return Project.open(Invocation.parse(words[0], arguments, directory, environment));
    }

    PreparedRun prepare(String... words) {
        return open(words).prepare("run-1", Instant.now(), Set.of(), this, this, new Step());
    }

    int execute(String... words) {
        return open(words).execute(this, this, new Step());
    }

    List<String> messages(String eventName) {
        return events.stream()
                .filter(event -> event.name().equals(eventName))
                .map(DbtEvent::message)
                .toList();
    }

    @Override
    public void on(DbtEvent event) {
        events.add(event);
    }

    @Override
    public String stubColumns(Model.Input input) {
        request("columns", input);
        return "CAST(NULL AS INTEGER) AS \"id\", CAST(NULL AS VARCHAR) AS \"Town Name\"";
    }

    @Override
    public String fetch(Model.Input input) {
        request("rows", input);
        return "from (values (1, 'north'), (2, 'south')) t(id, \"Town Name\")";
    }

    private void request(String what, Model.Input input) {
        requests.add(what + " of " + input.label());
        if (!input.address().relation().name().equals("towns")) {
            throw new DvtException(ErrorCode.TABLE_NOT_FOUND, "Cannot find " + input.address(), "create it");
        }
    }

    @Override
    public Answer answer(Model query, int maxRows) {
        throw new AssertionError("Compiling runs no query: " + query.name());
    }
}
