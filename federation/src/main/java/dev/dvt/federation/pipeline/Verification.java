package dev.dvt.federation.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.compute.Result;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;

/** Checks what stands on the target against what was loaded, and records it. */
record Verification(Workbench bench, Model model, Result result, Publication publication) {
    /** Returns false if another run has replaced the table already. */
    boolean run(Target target, Step step) {
        List<Landing> landings = result.landings();
        // Counting would cost a delta as much as its whole table, and a hook may have changed the rows on purpose.
        boolean counts = result.delta() == null
                && model.traits().hooks().after().isEmpty()
                && model.traits().outerHooks().after().isEmpty();
        Landed landed = (counts
                        ? target.inspect(model.target(), step)
                        : target.standing(model.target(), step)
                                .map(table -> new Landed(table.columns(), publication.rows(), table.publication())))
                .orElseThrow(() -> failure("it is gone"));
        Publication standing = landed.publication();
        if (standing != null && !standing.run().equals(publication.run())) {
            step.note("not verified, because run " + standing.run() + " has replaced the table already");
            return false;
        }
        long expected = result.rows();
        if (landed.rows() != expected) {
            throw failure(expected + " rows were loaded, but it holds: " + landed.rows());
        }
        LandedRecord record = new LandedRecord(
                model.name(),
                model.target(),
                publication,
                result.delta() == null ? landings : withKeptColumns(landings),
                landed.columns());
        record.save(bench.store(), bench.project());
        landings.stream()
                .filter(landing -> !landing.pinned())
                .forEach(landing -> step.note("column " + landing.name() + " lands as " + landing.declaration()
                        + ", as the target cannot pin its own type"));
        record.differences(landed.columns()).forEach(step::note);
        return true;
    }

    private List<Landing> withKeptColumns(List<Landing> given) {
        return requireNonNull(model.basis()).table().columns().stream()
                .map(column -> given.stream()
                        .filter(landing -> landing.name().equals(column.name()))
                        .findFirst()
                        .orElseGet(
                                () -> new Landing(column.name(), column.declaration(), DataType.of(Kind.TEXT), true)))
                .toList();
    }

    /** Reads the table back, and requires it to hold every loaded row. The count has shown that it holds no other. */
    void compareValues(String key, ParquetFile loaded, Step step) {
        String landed = new Extraction(bench, key, new Model.Input(model.name(), "", "", model.target())).whole(step);
        Delta delta = result.delta();
        List<Landing> compared = result.landings().stream()
                .filter(landing -> delta == null
                        || delta.strategy() != Delta.Strategy.MERGE
                        || delta.key().contains(landing.name())
                        || delta.updated().contains(landing.name()))
                .toList();
        String values = compared.stream()
                .map(landing -> "CAST(" + Naming.DUCKDB.quote(landing.name()) + " AS "
                        + landing.delivered().sql() + ") AS " + Naming.DUCKDB.quote(landing.name()))
                .collect(joining(", ", "SELECT ", " FROM "));
        try (DuckSession session = bench.duck().session(step)) {
            String missing = "SELECT CAST(lost AS VARCHAR) FROM (" + values + "(" + result.query(loaded)
                    + ") EXCEPT ALL " + values + "(" + landed + ")) AS lost LIMIT 1";
            for (String row : session.query("verify " + model.target(), missing, found -> found.getString(1))) {
                throw failure("it does not hold a row as it was loaded: " + row);
            }
        }
        step.note("every value of " + result.rows() + " rows was read back unchanged");
    }

    private DvtException failure(String reason) {
        return new DvtException(
                ErrorCode.VERIFY_FAILED,
                "Cannot verify " + model.target() + ", " + reason,
                "look for a trigger or another writer on the table, then run the model again");
    }
}
