package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Judges whether a model only selects and filters one table, in ways that its source and target handle exactly. */
record DirectPath(ModelQuery query, List<SourceTable> tables, Target target, DuckSession session) {
    Plan find(Reads reads, JsonNode optimized, List<Plan.Read> planned, Map<Integer, Column> passedThrough) {
        Function<String, Plan> standard = reason -> new Plan(planned, passedThrough, null, reason);
        Optional<String> forbidden = query.model().needsDuckDb();
        if (forbidden.isPresent()) {
            return standard.apply(forbidden.get());
        }
        JsonNode below = optimized;
        while (PlanTree.is(below, "PROJECTION") && Stub.of(below).isEmpty()) {
            below = PlanTree.child(below, 0);
        }
        Optional<Reads.Use> use = reads.useAt(below);
        if (use.isEmpty()) {
            return standard.apply("it does more than select and filter one table");
        }
        if (!use.get().exact()) {
            return standard.apply("its source cannot apply the filter just as DuckDB would");
        }
        int input = use.get().stub().input();
        List<Column> result = session.describe("run the model's SQL", query.select());
        Map<Integer, Column> sources = Lineage.of(tables, optimized);
        List<String> wanted = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        for (int position = 0; position < result.size(); position++) {
            Column source = sources.get(position);
            if (source == null) {
                return standard.apply(
                        "it computes column " + result.get(position).name());
            }
            wanted.add(source.name());
            columns.add(source.named(result.get(position).name()));
        }
        List<Landing> landings = target.landings(query.model().target(), columns);
        for (int position = 0; position < columns.size(); position++) {
            if (needsDuckDb(columns.get(position), landings.get(position))) {
                return standard.apply(
                        "DuckDB must convert column " + columns.get(position).name());
            }
        }
        Plan.Read read =
                new Plan.Read(tables.get(input).columns(), wanted, use.get().filter());
        return new Plan(planned, passedThrough, new Plan.Direct(input, read, landings), "");
    }

    /** A wide decimal gets its size from its values, unless the target can declare it just as the source did. */
    private static boolean needsDuckDb(Column column, Landing landing) {
        Column.Origin origin = column.origin();
        boolean sameDeclaration = origin != null && origin.declaration().equals(landing.declaration());
        return !landing.takesAsItIs(column.type()) || (column.type().contains(Kind.WIDE_DECIMAL) && !sameDeclaration);
    }
}
