package dev.dvt.connectors.bucket;

import dev.dvt.federation.connector.Target;
import java.util.Set;

/** A model in a {@link TableFormat}, which settles a race with another writer of the table by itself. */
final class TableCommit implements Commit {
    private final TableFormat format;
    private final Target.Staged staged;
    private long rows;

    TableCommit(TableFormat format, Target.Staged staged) {
        this.format = format;
        this.staged = staged;
    }

    @Override
    public boolean attempt(Survey survey) {
        rows = staged.publish().rows();
        return true;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public boolean replaces(Edition edition) {
        return edition instanceof Edition.Table table && table.format().equals(format);
    }

    @Override
    public Set<String> keys() {
        return Set.of();
    }

    @Override
    public void close() {
        staged.close();
    }
}
