package dev.dvt.activities;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.compute.Ingest;
import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.pipeline.Extraction;
import dev.dvt.federation.pipeline.ModelPipeline;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.types.Column;
import dev.dvt.project.MirrorInputs;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Shows dbt's macros the columns, or the rows, of a model's inputs. */
public final class SourceShapes implements MirrorInputs {
    private final Workbench bench;
    private final Step step;

    /** Keeps a retry from compiling over the rows that an earlier attempt saw. */
    private final String visit = UUID.randomUUID().toString();

    public SourceShapes(Workbench bench, Step step) {
        this.bench = bench;
        this.step = step;
    }

    @Override
    public String stubColumns(Model.Input input) {
        SourceTable table =
                bench.connections().connector(input.address().connection()).table(input.address(), step);
        return table.columns().stream().map(Ingest::nullColumn).collect(joining(", "));
    }

    @Override
    public String fetch(Model.Input input) {
        String key = bench.key() + "/input-" + visit + Naming.hash(Json.write(input.address()));
        return new Extraction(bench, key, input).whole(step);
    }

    @Override
    public String fetchGreatest(Model.Input input, String column) {
        return new Extraction(bench, bench.key() + "/greatest-" + UUID.randomUUID(), input).greatest(column, step);
    }

    @Override
    public Answer answer(Model query, int maxRows) {
        return ModelPipeline.answer(bench, query, step, (session, select) -> {
            List<String> names = session.describe("run the query", select).stream()
                    .map(Column::name)
                    .toList();
            List<List<@Nullable String>> rows = session.query(
                    "run the query",
                    "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (" + select + ") LIMIT " + maxRows,
                    row -> {
                        List<@Nullable String> cells = new ArrayList<>();
                        for (int index = 1; index <= names.size(); index++) {
                            cells.add(row.getString(index));
                        }
                        return cells;
                    });
            return new Answer(names, rows, false, -1);
        });
    }
}
