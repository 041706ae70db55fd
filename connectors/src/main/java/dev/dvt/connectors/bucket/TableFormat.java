package dev.dvt.connectors.bucket;

import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;

/**
 * A format that takes over a table's whole folder, and commits to it by rules of its own. Every output of files holds
 * one of each, so it loads its library only when it is asked for a table or a target.
 */
public interface TableFormat {
    /** The value of {@code format}. */
    String name();

    /** The subfolder by which a table of this format is known, such as {@code _delta_log}. */
    String marker();

    /** Only called for a folder that has the marker. */
    SourceTable table(TableFolder folder, Step step);

    /**
     * The target of this one table. It answers for the table in the folder alone: it is given a load without a basis
     * where the model stands in another format, whose files are removed after the publish.
     */
    Target target(TableFolder folder);

    /**
     * Drops the table of a model that has been rebuilt in another format, perhaps into the same folder. It stays if a
     * run has published to it since, or if it holds another writer's rows.
     */
    void retire(TableFolder folder, Publication outdated, Step step);

    /** Whether a drop has begun and not ended. Such a table reads as none. */
    boolean isHalfDropped(TableFolder folder);

    /** Does nothing unless the table is half dropped. */
    void finishDrop(TableFolder folder, Step step);
}
