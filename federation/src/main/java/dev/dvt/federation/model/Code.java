package dev.dvt.federation.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** What kind of thing a {@link Model} runs. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Code.Sql.class),
    @JsonSubTypes.Type(Code.Query.class),
    @JsonSubTypes.Type(Code.SeedFile.class),
    @JsonSubTypes.Type(Code.Python.class),
    @JsonSubTypes.Type(Code.Test.class)
})
public sealed interface Code {
    record Sql() implements Code {}

    /** SQL that lands nowhere. */
    record Query() implements Code {}

    /** The model's one input is the seed's file. */
    record SeedFile(Seed seed) implements Code {}

    record Python(List<String> packages) implements Code {}

    /**
     * A data test, with dbt's settings. If it stores its failures, the model's SQL selects them; if not, that SQL is
     * the {@link #verdictSql} already.
     *
     * @param id its unique id in dbt
     * @param severe whether its severity is error
     * @param warningsFail whether dbt is told to treat warnings as errors
     */
    record Test(
            String id,
            String failCalc,
            String warnIf,
            String errorIf,
            boolean severe,
            boolean warningsFail,
            boolean storesFailures)
            implements Code {
        /** One row: the count of failures, whether it warns, and whether it is an error. */
        public String verdictSql(String failures) {
            return "SELECT " + failCalc + " AS failures, " + failCalc + " " + warnIf + " AS warns, " + failCalc + " "
                    + errorIf + " AS errs FROM (" + failures + "\n) AS dbt_internal_test";
        }
    }
}
