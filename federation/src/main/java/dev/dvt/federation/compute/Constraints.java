package dev.dvt.federation.compute;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.model.Contract;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Holds a result to an enforced contract, before anything is loaded. */
public final class Constraints {
    private static final String ACTION = "check the model's rows";

    private Constraints() {}

    /** Gives the result the contract's order of columns and its declarations. */
    public static Result conform(
            DuckSession session, Model model, Result result, Target target, ParquetFile file, Step step) {
        Contract contract = requireNonNull(model.traits().contract());
        List<String> unlisted = new ArrayList<>(result.names());
        List<Landing> landings = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ", "SELECT ", " FROM (" + result.query(file) + ")");
        for (Contract.Field field : contract.fields()) {
            String name = ColumnSetting.lookUp(field.name(), unlisted)
                    .orElseThrow(() -> broken("the model lacks column: " + field.name()));
            unlisted.remove(name);
            Landing own = result.landings().get(result.names().indexOf(name));
            Column declared = target.declare(name, field.declaration(), step);
            Landing landing = target.landings(model.target(), List.of(declared)).getFirst();
            if (!Conversion.isPossible(own.delivered(), declared.type())
                    && !Conversion.isPossible(
                            target.declare(name, own.declaration(), step).type(), declared.type())) {
                throw broken("column " + name + " is to be " + field.declaration() + ", but is: " + own.declaration());
            }
            landings.add(landing);
            values.add(Conversion.exact(Naming.DUCKDB.quote(name), own.delivered(), landing));
        }
        if (!unlisted.isEmpty()) {
            throw broken("it does not list: " + String.join(", ", unlisted));
        }
        return landings.equals(result.landings()) ? result : Result.rewrite(session, landings, values.toString(), file);
    }

    /** @param table a query for the table as it would stand */
    public static void check(DuckSession session, Contract contract, String table, List<String> columnNames) {
        for (Contract.Constraint constraint : contract.constraints()) {
            List<String> columns = ColumnSetting.findAll(constraint.columns(), "a constraint", columnNames);
            Contract.Rule rule = constraint.rule();
            if (rule == Contract.Rule.NOT_NULL || rule == Contract.Rule.PRIMARY_KEY) {
                columns.forEach(column -> forbid(
                        session,
                        table,
                        Naming.DUCKDB.quote(column) + " IS NULL",
                        "a row has NULL in column: " + column));
            }
            if (rule == Contract.Rule.UNIQUE || rule == Contract.Rule.PRIMARY_KEY) {
                String given = columns.stream()
                        .map(column -> Naming.DUCKDB.quote(column) + " IS NOT NULL")
                        .collect(joining(" AND "));
                duplicate(session, "FROM (" + table + ") WHERE " + given, columns)
                        .ifPresent(value -> {
                            throw broken("two rows have: " + value);
                        });
            }
            if (rule == Contract.Rule.CHECK) {
                forbid(
                        session,
                        table,
                        "NOT (" + constraint.expression() + "\n)",
                        "a row fails its check: " + constraint.expression());
            }
        }
    }

    /** One key that several rows have, such as {@code id = 2}. */
    public static Optional<String> duplicate(DuckSession session, String rows, List<String> key) {
        String columns = key.stream().map(Naming.DUCKDB::quote).collect(joining(", "));
        String spelled = key.stream()
                .map(name -> Duck.literal(name + " = ") + " || coalesce(CAST(" + Naming.DUCKDB.quote(name)
                        + " AS VARCHAR), 'NULL')")
                .collect(joining(", ", "concat_ws(', ', ", ")"));
        return session
                .query(
                        ACTION,
                        "SELECT " + spelled + " FROM (" + rows + ") GROUP BY " + columns
                                + " HAVING count(*) > 1 LIMIT 1",
                        row -> row.getString(1))
                .stream()
                .findFirst();
    }

    private static void forbid(DuckSession session, String table, String condition, String reason) {
        if (session.finds(ACTION, "FROM (" + table + ") WHERE " + condition)) {
            throw broken(reason);
        }
    }

    private static DvtException broken(String reason) {
        return new DvtException(
                ErrorCode.CONTRACT_BROKEN,
                "Cannot meet the model's contract, " + reason,
                "correct the model, its data or its contract");
    }
}
