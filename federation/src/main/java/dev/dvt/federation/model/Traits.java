package dev.dvt.federation.model;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Hooks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node asks for beyond its query and its place.
 *
 * @param increment null unless it is an {@code f_incremental}
 * @param hooks those that dbt would run within the model's transaction
 * @param outerHooks those with {@code transaction: false}
 * @param gates tests that read only this model, and must pass before it is published
 * @param empty whether its inputs count as having no rows
 * @param verifiesValues whether the landed table is read back and compared
 * @param compute the output whose engine runs its query; null for DuckDB
 */
public record Traits(
        Code code,
        @Nullable Increment increment,
        Hooks hooks,
        Hooks outerHooks,
        Annotations annotations,
        @Nullable Contract contract,
        List<Model> gates,
        boolean empty,
        boolean verifiesValues,
        @Nullable String compute) {
    public static Traits of(Code code) {
        return new Traits(code, null, Hooks.NONE, Hooks.NONE, Annotations.NONE, null, List.of(), false, false, null);
    }
}
