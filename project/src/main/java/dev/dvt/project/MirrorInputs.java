package dev.dvt.project;

import dev.dvt.federation.model.Model;

/**
 * What a macro sees when it looks at a model's input while dbt compiles the model. Neither method is called for a model
 * whose SQL is pure. Both throw DvtException where the input cannot be read, which fails the models that need it.
 */
public interface MirrorInputs {
    /** A DuckDB select list with the input's names and types, such as {@code CAST(NULL AS INTEGER) AS "id"}. */
    String stubColumns(Model.Input input);

    /** Extracts the whole input, and gives a DuckDB query over Parquet files with its true names and types. */
    String fetch(Model.Input input);
}
