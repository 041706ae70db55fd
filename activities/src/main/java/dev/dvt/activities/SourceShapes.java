package dev.dvt.activities;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.compute.Ingest;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.pipeline.Extraction;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.store.Json;
import dev.dvt.project.MirrorInputs;
import java.util.UUID;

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
}
