package dev.dvt.connectors.lake;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import java.util.List;
import java.util.Optional;

/** A table as one commit left it. */
public interface TableVersion {
    List<Field> fields();

    /** The columns whose very values partition new files. */
    List<String> partitionColumns();

    /** The record of DVT's last publish, which other writers' commits leave in place. */
    Optional<Publication> publication();

    /** The files that may hold a row that passes the filter. */
    List<TableFile> files(Filter filter, Step step);

    /** The rows of some of its files, in the form of {@link FileRows#live}. Those that fail the filter may be missing. */
    String rows(FileRows reader, List<TableFile> files, List<Field> wanted, Filter filter);
}
