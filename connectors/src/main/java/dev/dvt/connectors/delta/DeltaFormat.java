package dev.dvt.connectors.delta;

import dev.dvt.connectors.bucket.TableFolder;
import dev.dvt.connectors.bucket.TableFormat;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;

/** Delta Lake tables, in any bucket or folder. */
public final class DeltaFormat implements TableFormat {
    static final String LOG = "_delta_log";

    @Override
    public String name() {
        return "delta";
    }

    @Override
    public String marker() {
        return LOG;
    }

    @Override
    public SourceTable table(TableFolder folder, Step step) {
        return new DeltaLake(folder).source(step);
    }

    @Override
    public Target target(TableFolder folder) {
        return new DeltaLake(folder).target();
    }

    @Override
    public void retire(TableFolder folder, Publication outdated, Step step) {
        new DeltaLake(folder).retire(outdated, step);
    }

    @Override
    public boolean isHalfDropped(TableFolder folder) {
        return new DeltaLake(folder).isDropping();
    }

    @Override
    public void finishDrop(TableFolder folder, Step step) {
        new DeltaLake(folder).finishDrop(step);
    }
}
