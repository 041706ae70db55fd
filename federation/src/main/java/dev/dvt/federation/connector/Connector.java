package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;

/**
 * One output, as source and as target. It is shared between threads, holds no file open between steps, and throws only
 * {@link DvtException}.
 */
public interface Connector extends AutoCloseable {
    /** Proves that the output can be reached, and says what answered, such as a server's version. */
    String check(Step step);

    /** Looks a table up in the catalog. A missing one is {@link ErrorCode#TABLE_NOT_FOUND}. */
    SourceTable table(Address address, Step step);

    Target target();

    @Override
    void close();
}
