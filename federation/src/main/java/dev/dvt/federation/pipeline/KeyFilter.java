package dev.dvt.federation.pipeline;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Adds to a read the join keys that other extracts turn out to hold, where those are few enough to pay. */
record KeyFilter(Inputs inputs, SourceTable table, Step step) {
    /** The most values of any list but the one that narrows the read most. */
    private static final int SHORT_LIST = 10_000;

    /** @param share of the most keys that would pay */
    private record Found(Filter.Term term, double share) {}

    Filter narrow(Plan.Read read) {
        List<Found> found = new ArrayList<>();
        try (DuckSession session = inputs.bench().duck().session(step)) {
            read.keys().stream()
                    .collect(groupingBy(Plan.Keys::column, LinkedHashMap::new, Collectors.toList()))
                    .forEach((column, keys) ->
                            find(session, read.column(column), keys).ifPresent(found::add));
        }
        found.sort(Comparator.comparingDouble(Found::share));
        List<Filter> parts = new ArrayList<>(List.of(read.filter()));
        for (Found one : found) {
            Filter.Term term = one.term();
            Filter filter = term.values().isEmpty() ? noRow(term.column()) : term;
            if ((parts.size() == 1 || term.values().size() <= SHORT_LIST) && isTaken(filter)) {
                parts.add(filter);
                LoggerFactory.getLogger(KeyFilter.class)
                        .info(
                                "{} sends {} join keys for {}",
                                inputs.model().name(),
                                term.values().size(),
                                term.column());
            }
        }
        return new Filter.All(parts);
    }

    private static Filter noRow(String column) {
        return new Filter.All(List.of(
                new Filter.Term(column, Filter.Operator.IS_NULL, List.of()),
                new Filter.Term(column, Filter.Operator.IS_NOT_NULL, List.of())));
    }

    private boolean isTaken(Filter filter) {
        return filter instanceof Filter.Term term
                ? table.fidelity(term) != Fidelity.NONE
                : ((Filter.All) filter).parts().stream().allMatch(this::isTaken);
    }

    /** A number that the column's type cannot hold matches nothing, and one that is rounded only adds a key. */
    private Optional<Found> find(DuckSession session, Column column, List<Plan.Keys> donors) {
        int most = donors.stream().mapToInt(Plan.Keys::most).min().orElseThrow();
        String common = donors.stream()
                .map(keys -> "SELECT DISTINCT TRY_CAST(" + Naming.DUCKDB.quote(keys.donorColumn()) + " AS "
                        + column.type().sql() + ") AS k FROM (" + inputs.query(session, keys.donor()) + ")")
                .collect(joining(" INTERSECT "));
        List<Optional<String>> values = session.query(
                "collect the join keys",
                "SELECT " + text(column) + " FROM (FROM (" + common + ") WHERE k IS NOT NULL LIMIT " + (most + 1)
                        + ") ORDER BY k",
                row -> Optional.ofNullable(row.getString(1)));
        if (values.size() > most || values.contains(Optional.empty())) {
            return Optional.empty();
        }
        return Optional.of(new Found(
                new Filter.Term(
                        column.name(),
                        Filter.Operator.IN,
                        values.stream().map(Optional::orElseThrow).toList()),
                (double) values.size() / most));
    }

    /** The key as a term spells it; NULL for one that no term can hold. */
    private static String text(Column column) {
        String ordinaryYear = "CASE WHEN k >= '0001-01-01' AND k < '10000-01-01' THEN strftime(";
        return switch (column.type().kind()) {
            case DATE -> ordinaryYear + "k, '%Y-%m-%d') END";
            case TIMESTAMP, TIMESTAMPTZ -> ordinaryYear + "CAST(k AS TIMESTAMP), '%Y-%m-%d %H:%M:%S.%f') END";
            case TEXT -> "CASE WHEN NOT contains(k, chr(0)) THEN k END";
            case DECIMAL -> "regexp_replace(CAST(k AS VARCHAR), '^(-?)[.]', '\\10.')";
            default -> "CAST(k AS VARCHAR)";
        };
    }
}
