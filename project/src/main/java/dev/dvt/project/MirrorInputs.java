package dev.dvt.project;

import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;

/**
 * What the dbt side asks of the engines. A model whose SQL is pure needs none of it. Each method throws DvtException
 * where an input cannot be read, which fails the nodes that need it.
 */
public interface MirrorInputs {
    /** A DuckDB select list with the input's names and types, such as {@code CAST(NULL AS INTEGER) AS "id"}. */
    String stubColumns(Model.Input input);

    /** Extracts the whole input, and gives a DuckDB query over Parquet files with its true names and types. */
    String fetch(Model.Input input);

    /** As {@link #fetch}, but of one column only its greatest value need be there. */
    default String fetchGreatest(Model.Input input, String column) {
        return fetch(input);
    }

    /** Runs a {@link Model#query}, and gives its first rows. */
    Answer answer(Model query, int maxRows);

    default boolean exists(Address address) {
        try {
            stubColumns(new Model.Input(address.toString(), "", "", address));
            return true;
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw failure;
            }
            return false;
        }
    }
}
