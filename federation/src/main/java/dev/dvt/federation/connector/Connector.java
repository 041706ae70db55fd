package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.sql.SqlEngine;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One output, as source and as target. It is shared between threads, holds no file open between steps, and throws only
 * {@link DvtException}.
 */
public interface Connector extends AutoCloseable {
    /** Proves that the output can be reached, and says what answered, such as a server's version. */
    String check(Step step);

    /** Looks a table up in the catalog. A missing one is {@link ErrorCode#TABLE_NOT_FOUND}. */
    SourceTable table(Address address, Step step);

    /** The tables and views of a schema, sorted, without DVT's own. Null means the output's own schema. */
    List<Relation> tables(@Nullable String schema, Step step);

    /**
     * Runs a user's statements, in the engine's dialect, in a session that nothing else uses afterwards. Names without a
     * schema resolve as they do for the engine's dbt adapter. A statement that cannot run in a transaction works too.
     */
    Answer execute(String sql, int maxRows, Step step);

    /** What runs queries over the tables of the output's own database. Empty where it cannot be a model's {@code compute}. */
    default Optional<SqlEngine> sql(Step step) {
        return Optional.empty();
    }

    Target target();

    @Override
    void close();
}
