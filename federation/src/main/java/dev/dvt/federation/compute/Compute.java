package dev.dvt.federation.compute;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a model's own SQL over its ingested inputs, and leaves the result in the types that its target takes. */
public final class Compute {

    private static final String ACTION = "run the model's SQL";

    private Compute() {}

    public static Result run(DuckSession session, ModelQuery query, Plan plan, Target target, ParquetFile output) {
        try {
            List<Column> columns = declared(
                    session.describe(ACTION, query.select()),
                    plan,
                    query.model().sql());
            List<Landing> landings = target.landings(query.model().target(), columns);
            String delivery = IntStream.range(0, columns.size())
                    .mapToObj(position -> deliver(
                            position,
                            columns.get(position).type(),
                            landings.get(position).delivered()))
                    .collect(joining(", ", "SELECT ", " FROM " + query.subquery()));
            long written = session.execute(ACTION, output.copySql(delivery, true));
            if (written > 0) {
                return new Result(landings, written);
            }
            // A PIVOT runs as several statements, which report no count.
            return new Result(
                    landings,
                    session.query(ACTION, "SELECT count(*) FROM " + output.scanSql(), row -> row.getLong(1))
                            .getFirst());
        } catch (DvtException failure) {
            throw query.inUsersTerms(failure);
        }
    }

    /** The result's columns as its target is asked to land them. */
    public static List<Column> declared(List<Column> computed, Plan plan, String sql) {
        UnaryOperator<DataType> landed = plan.readsWideDecimal() ? type -> unfitted(type, sql) : type -> type;
        return IntStream.range(0, computed.size())
                .mapToObj(position ->
                        declared(computed.get(position), plan.passedThrough().get(position), landed))
                .toList();
    }

    /** The column with its source's sizes and declaration, where it still holds that source's values. */
    private static Column declared(Column computed, @Nullable Column source, UnaryOperator<DataType> landed) {
        if (source == null) {
            return new Column(computed.name(), computed.type().map(landed));
        }
        if (source.type().contains(Kind.WIDE_DECIMAL)) {
            return new Column(computed.name(), computed.type().map(landed), source.origin());
        }
        return source.type().sql().equals(computed.type().sql()) ? source.named(computed.name()) : computed;
    }

    private static String deliver(int position, DataType type, DataType delivered) {
        String column = "#" + (position + 1);
        String value = delivered.kind() == Kind.JSON && type.kind() != Kind.JSON ? "to_json(" + column + ")" : column;
        return "CAST(" + value + " AS " + delivered.carrierSql() + ") AS " + Batches.fieldName(position);
    }

    /** A width that may come from this run's values gives way to one that holds the next run's. One that the SQL spells stays. */
    private static DataType unfitted(DataType type, String sql) {
        boolean fitted = type.kind() == Kind.DECIMAL
                && type.size() >= Ingest.FITTED_DIGITS
                && !Pattern.compile("(?i)\\b(decimal|numeric)\\s*\\(\\s*" + type.size() + "\\s*[,)]")
                        .matcher(sql)
                        .find();
        return fitted ? DataType.decimal(DataType.MAX_DECIMAL_DIGITS, type.scale()) : type;
    }
}
