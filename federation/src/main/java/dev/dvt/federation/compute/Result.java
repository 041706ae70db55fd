package dev.dvt.federation.compute;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model's rows as they lie in its {@link ParquetFile}, in the types that its target takes.
 *
 * @param delta null where they replace the table
 * @param verdicts of the tests that have seen them
 */
public record Result(
        List<Landing> landings, long rows, @Nullable Delta delta, List<Verdict> verdicts) {
    public Result(List<Landing> landings, long rows) {
        this(landings, rows, null, List.of());
    }

    /** Replaces the file by a query over it, which gives each landing's carrier by position. */
    public static Result rewrite(DuckSession session, List<Landing> landings, String query, ParquetFile file) {
        String names =
                IntStream.range(0, landings.size()).mapToObj(Batches::fieldName).collect(joining(", "));
        return new Result(landings, file.replace(session, "FROM (" + query + ") AS result(" + names + ")"));
    }

    public Result as(Delta applied) {
        return new Result(landings, rows, applied, verdicts);
    }

    public Result judged(List<Verdict> given) {
        return new Result(landings, rows, delta, given);
    }

    public List<String> names() {
        return landings.stream().map(Landing::name).toList();
    }

    public List<Column> columns() {
        return landings.stream()
                .map(landing -> new Column(landing.name(), landing.delivered()))
                .toList();
    }

    /** The rows with their names and types. */
    public String query(ParquetFile file) {
        return named(landings, file.scanSql());
    }

    /** Gives names and types to a table expression of carriers. */
    public static String named(List<Landing> landings, String carriers) {
        return IntStream.range(0, landings.size())
                .mapToObj(index -> "CAST(#" + (index + 1) + " AS "
                        + landings.get(index).delivered().sql() + ") AS "
                        + Naming.DUCKDB.quote(landings.get(index).name()))
                .collect(joining(", ", "SELECT ", " FROM " + carriers));
    }
}
