package dev.dvt.cli;

import dev.dvt.activities.RunSession;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.store.RunFolder;
import dev.dvt.project.Project;
import java.time.Instant;

/** Connections and a DuckDB for a command that builds nothing, and so leaves nothing in the store. */
final class Scratch implements AutoCloseable {
    private final RunSession session;

    Scratch(Project project) {
        Instant now = Instant.now();
        session = new RunSession(project, RunFolder.newId(now), now, _ -> {});
    }

    Workbench bench() {
        return session.bench();
    }

    @Override
    public void close() {
        session.close();
        bench().store().delete(RunFolder.key(bench().run()));
    }
}
