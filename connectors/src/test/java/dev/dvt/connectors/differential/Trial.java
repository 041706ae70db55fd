package dev.dvt.connectors.differential;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** One query, built as a model and held against DuckDB's answer over the whole tables. */
final class Trial {
    /** The ways to pass. */
    enum Verdict {
        SAME_ROWS,
        BOTH_FAIL,
        /** One of the two failed, on a value that the result does not need. */
        NEEDLESS_FAILURE,
        /** The target refuses a value of the result, as it does when DuckDB has computed it. */
        UNLANDABLE,
        /** DuckDB rejects the SQL itself. */
        INVALID
    }

    private static final Set<ErrorCode> DATA_ERRORS = Set.of(ErrorCode.QUERY_FAILED, ErrorCode.UNLANDABLE_VALUE);

    private static final Pattern UNCLASSED = Pattern.compile("\\(integer overflow\\)|cannot convert (infinity|NaN)");

    private final Laboratory lab;
    private final Query query;
    private final Map<String, Address> tables;
    private final Address target;
    private Laboratory.Outcome outcome;

    Trial(Laboratory lab, Query query, Map<String, Address> tables, Address target) {
        this.lab = lab;
        this.query = query;
        this.tables = tables;
        this.target = target;
    }

    Laboratory.Outcome outcome() {
        return outcome;
    }

    /** @throws AssertionError on any difference */
    Verdict run() {
        Laboratory.Table expected;
        try {
            expected = lab.ask(query.sql(), tables);
        } catch (DvtException failure) {
            return failure.code() == ErrorCode.INVALID_SQL ? Verdict.INVALID : afterFailureOfDuckDb(failure);
        }
        build();
        if (outcome.failure() != null) {
            return afterFailureOfModel(expected);
        }
        requireLanded(expected);
        return Verdict.SAME_ROWS;
    }

    private void build() {
        outcome = lab.build(query.sql(), tables, target);
        for (Exception failure : outcome.step().survived()) {
            require(isCausedByData(failure), "the engine rejected its SQL: " + failure.getMessage());
        }
    }

    /** SQL's class 22 is for a value that an operation cannot take, and 01 for one that it has changed. */
    private static boolean isCausedByData(Throwable failure) {
        return switch (failure) {
            case null -> false;
            case DvtException coded when DATA_ERRORS.contains(coded.code()) -> true;
            case SQLException refusal
            when String.valueOf(refusal.getSQLState()).matches("(22|01).*")
                    || UNCLASSED.matcher(refusal.getMessage()).find() -> true;
            default -> isCausedByData(failure.getCause());
        };
    }

    private String pushedSql() {
        Plan plan = outcome.plan();
        return plan == null
                ? ""
                : plan.subqueries().stream()
                        .map(subquery -> "\n  pushed: " + subquery.sql())
                        .collect(joining());
    }

    private Verdict afterFailureOfDuckDb(DvtException failure) {
        build();
        if (outcome.failure() != null) {
            require(
                    DATA_ERRORS.contains(outcome.failure().code()),
                    "both fail, but DuckDB with: " + failure.getMessage());
            return Verdict.BOTH_FAIL;
        }
        for (String lenient : List.of(query.failuresAsNull(), query.failuresAsValues())) {
            try {
                requireLanded(lab.askUnoptimized(lenient, tables));
            } catch (DvtException | AssertionError needed) {
                throw fault("the model was built, but DuckDB fails: " + failure.getMessage() + "\n"
                        + needed.getMessage().lines().findFirst().orElse(""));
            }
        }
        return Verdict.NEEDLESS_FAILURE;
    }

    private Verdict afterFailureOfModel(Laboratory.Table expected) {
        DvtException failure = outcome.failure();
        if (failure.code() == ErrorCode.UNLANDABLE_VALUE
                && lab.refuses(target, query.sql(), tables, expected.columns())) {
            return Verdict.UNLANDABLE;
        }
        // DuckDB itself may meet a failing value or not, by the order in which it joins and filters.
        require(
                failure.code() == ErrorCode.QUERY_FAILED
                        && failure.getMessage().startsWith("Cannot run the model's SQL")
                        && catchThrowable(() -> lab.askUnoptimized(query.sql(), tables)) != null,
                "the model failed, but DuckDB gives " + expected.rows().size() + " rows");
        return Verdict.NEEDLESS_FAILURE;
    }

    private void requireLanded(Laboratory.Table expected) {
        Target landedOn = lab.connector(target.connection()).target();
        List<Landed.Declared> landed =
                landedOn.standing(target, new Step()).orElseThrow().columns();
        List<Landing> wanted = landedOn.landings(target, expected.columns());
        require(
                landed.stream()
                        .map(Landed.Declared::name)
                        .toList()
                        .equals(wanted.stream().map(Landing::name).toList()),
                "landed as " + landed + ", not " + wanted);
        for (int index = 0; index < wanted.size(); index++) {
            String declaration = landed.get(index).declaration();
            require(
                    declaration.equals(wanted.get(index).declaration())
                            || isInherited(landedOn, expected.columns().get(index), declaration),
                    "landed as " + landed.get(index) + ", not " + wanted.get(index));
        }
        List<String> rows = comparable(lab.read(target, expected.columns()));
        List<String> right = comparable(expected.rows());
        if (!rows.equals(right)) {
            throw fault("rows are missing: " + without(right, rows) + ", and wrong: " + without(rows, right));
        }
    }

    /** A column that holds only a source's values lands with that source's declaration. */
    private boolean isInherited(Target landedOn, Column column, String declaration) {
        return tables.values().stream()
                .flatMap(table -> lab.sourceColumns(table).stream())
                .filter(source -> source.type().sql().equals(column.type().sql()))
                .anyMatch(source -> landedOn.landings(target, List.of(source))
                        .getFirst()
                        .declaration()
                        .equals(declaration));
    }

    /** Not every engine stores the sign of zero. */
    private List<String> comparable(List<String> rows) {
        return query.picksAmongEquals() || !target.equals(Laboratory.ELSEWHERE)
                ? rows.stream()
                        .map(row -> row.replace("[-0.0]", "[0.0]"))
                        .sorted()
                        .toList()
                : rows;
    }

    private static List<String> without(List<String> rows, List<String> others) {
        List<String> rest = new ArrayList<>(rows);
        others.forEach(rest::remove);
        return rest.stream().distinct().limit(5).toList();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw fault(otherwise);
        }
    }

    private AssertionError fault(String what) {
        return new AssertionError(
                what + "\n  query: " + query.sql() + "\n  from " + tables + " into " + target
                        + (outcome.failure() == null
                                ? ""
                                : "\n  failure: " + outcome.failure().getMessage())
                        + "\n  notes: " + outcome.step().notes() + pushedSql(),
                outcome.failure());
    }
}
