package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.planner.Select.Stage;
import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns DuckDB's plan of a query into one statement that an engine answers just as DuckDB would, or throws {@link
 * Declined}. Only the operators that are listed here pass, and only the calls that the dialect has a rule for.
 */
final class Renderer {
    private final List<SourceTable> tables;
    private final Calls calls;
    private final Estimates estimates;
    private final Joins joins;
    private final Map<Long, JsonNode> commonTables = new HashMap<>();
    private final Set<Long> commonTablesRead = new HashSet<>();
    private final Set<Integer> inputs = new TreeSet<>();
    private int aliases;
    private double scannedRows;

    Renderer(List<SourceTable> tables, Dialect dialect, Estimates estimates) {
        this.tables = tables;
        this.calls = new Calls(dialect);
        this.estimates = estimates;
        joins = new Joins(this, calls, estimates);
    }

    /** The inputs that the statement reads. */
    List<Integer> inputs() {
        return List.copyOf(inputs);
    }

    /** About how many rows would be extracted if only filters were pushed. */
    double scannedRows() {
        return scannedRows;
    }

    /** Whether the plan does something that can leave fewer rows than filters on its tables would. */
    static boolean mayReduce(JsonNode operator) {
        return Reads.Use.at(operator).isEmpty()
                && (!PlanTree.type(operator)
                                .matches("PROJECTION|ORDER_BY|WINDOW|UNION|MATERIALIZED_CTE|CTE_REF|DUMMY_SCAN")
                        || operator.path("children").valueStream().anyMatch(Renderer::mayReduce));
    }

    Select render(JsonNode operator) {
        Optional<Select> scan = scan(operator);
        if (scan.isPresent()) {
            return scan.get();
        }
        String type = PlanTree.type(operator);
        return switch (type) {
            case "PROJECTION" -> project(operator);
            case "FILTER" -> filter(operator);
            case "AGGREGATE_AND_GROUP_BY" -> aggregate(operator);
            case "DISTINCT" -> distinct(operator);
            case "WINDOW" -> window(operator);
            case "ORDER_BY" -> order(operator);
            case "LIMIT" -> limit(operator);
            case "UNION", "EXCEPT", "INTERSECT" -> combine(type, operator);
            case "CROSS_PRODUCT", "COMPARISON_JOIN", "ANY_JOIN", "DELIM_JOIN" -> joins.render(operator);
            case "DELIM_GET" -> joins.outerValues();
            case "MATERIALIZED_CTE" -> {
                commonTables.put(operator.path("table_index").asLong(), PlanTree.child(operator, 0));
                yield render(PlanTree.child(operator, 1));
            }
            case "CTE_REF" -> commonTable(operator.path("cte_index").asLong());
            case "DUMMY_SCAN" -> new Select("(SELECT 1 AS c0) " + alias(), List.of(one()), 1);
            case "GET" -> throw new Declined("the table function " + PlanTree.functionName(operator));
            case "EXPRESSION_GET" -> throw new Declined("VALUES");
            case "EMPTY_RESULT" -> throw new Declined("a condition that no row meets");
            default -> throw new Declined(type.replace('_', ' '));
        };
    }

    /** A stub with the filters that stand directly on it, of which the table renders those that it can itself. */
    private Optional<Select> scan(JsonNode operator) {
        return Reads.Use.at(operator).map(use -> {
            SourceTable source = tables.get(use.stub().input());
            SqlTable table = source.sql().orElseThrow();
            String alias = alias();
            List<Value> columns = use.stub().columns().stream()
                    .map(position -> position < 0 ? one() : column(source, position, alias + "."))
                    .toList();
            Select select = new Select(table.from() + " " + alias, columns, Estimates.rows(table) * use.share());
            for (JsonNode condition : use.conditions()) {
                select.where.add(FilterTranslator.exact(source, use.stub(), condition)
                        .map(filter -> table.condition(filter, alias + "."))
                        .orElseGet(() -> over(select).of(condition).sql()));
            }
            inputs.add(use.stub().input());
            scannedRows += select.rows;
            return select;
        });
    }

    static Value column(SourceTable source, int position, String prefix) {
        SqlTable table = source.sql().orElseThrow();
        String name = source.columns().get(position).name();
        DataType type = source.columns().get(position).type();
        return table.column(name, prefix)
                .filter(_ -> table.engine().dialect().support(type) != Dialect.Support.NONE)
                .orElseThrow(() -> new Declined("column " + name + " of type " + type.sql()))
                .from(new Value.Origin(table, name));
    }

    private Value one() {
        return calls.constant("1", DataType.of(Kind.INTEGER));
    }

    private Select project(JsonNode operator) {
        Select select = input(operator, Stage.LIMITED);
        JsonNode expressions = operator.path("expressions");
        if (!expressions.valueStream().allMatch(expression -> PlanTree.reference(expression) >= 0)) {
            select.reach(Stage.COMPUTED);
        }
        select.columns = over(select).all(expressions);
        return select;
    }

    private Select filter(JsonNode operator) {
        Select select = input(operator, Stage.COMPUTED);
        over(select).all(operator.path("expressions")).forEach(condition -> select.where.add(condition.sql()));
        select.rows *= Estimates.share(operator.path("expressions"));
        select.columns = PlanTree.kept(select.columns, operator.path("projection_map"));
        return select;
    }

    private Select aggregate(JsonNode operator) {
        JsonNode sets = operator.path("grouping_sets");
        JsonNode groups = operator.path("groups");
        if (sets.size() > 1
                || (sets.size() == 1 && sets.get(0).size() != groups.size())
                || !operator.path("grouping_functions").isEmpty()) {
            throw new Declined("GROUPING SETS");
        }
        Select select = input(operator, Stage.COMPUTED);
        Expressions expressions = over(select);
        List<Value> aggregates = operator.path("expressions")
                .valueStream()
                .map(expressions::aggregate)
                .toList();
        if (groups.isEmpty() && aggregates.isEmpty()) {
            throw new Declined("an aggregate of nothing");
        }
        return grouped(select, expressions.all(groups), aggregates);
    }

    Select grouped(Select select, List<Value> keys, List<Value> aggregates) {
        keys.forEach(calls::key);
        select.columns = Stream.concat(keys.stream(), aggregates.stream()).toList();
        select.groups = keys.size();
        select.orders = List.of();
        select.rows = estimates.groups(select.rows, keys);
        select.reach(Stage.GROUPED);
        return select;
    }

    private Select distinct(JsonNode operator) {
        Select select = input(operator, Stage.COMPUTED);
        List<Integer> targets = operator.path("distinct_targets")
                .valueStream()
                .map(PlanTree::reference)
                .distinct()
                .sorted()
                .toList();
        if (!targets.equals(IntStream.range(0, select.columns.size()).boxed().toList())) {
            throw new Declined("DISTINCT ON");
        }
        return grouped(select, select.columns, List.of());
    }

    private Select window(JsonNode operator) {
        Select select = input(operator, Stage.COMPUTED);
        select.columns = Stream.concat(
                        select.columns.stream(),
                        operator.path("expressions").valueStream().map(over(select)::window))
                .toList();
        select.orders = List.of();
        select.arbitrary = true;
        select.reach(Stage.WINDOWED);
        return select;
    }

    private Select order(JsonNode operator) {
        Select select = input(operator, Stage.COMPUTED);
        select.orders = over(select).orders(operator.path("orders"));
        select.columns = PlanTree.kept(select.columns, operator.path("projections"));
        return select;
    }

    private Select limit(JsonNode operator) {
        Select select = input(operator, Stage.WINDOWED);
        long rows = count(operator.path("limit_val"), Long.MAX_VALUE);
        select.limit = calls.dialect().limit(rows, count(operator.path("offset_val"), 0));
        select.rows = Math.min(select.rows, (double) rows);
        select.arbitrary = true;
        select.reach(Stage.LIMITED);
        return select;
    }

    private static long count(JsonNode bound, long unset) {
        return switch (bound.path("type").asText()) {
            case "UNSET" -> unset;
            case "CONSTANT_VALUE" -> bound.path("constant_integer").asLong();
            default -> throw new Declined("a LIMIT that is no number of rows");
        };
    }

    /** DuckDB puts a DISTINCT of its own above a UNION. */
    private Select combine(String type, JsonNode operator) {
        boolean union = type.equals("UNION");
        boolean all = operator.path("setop_all").asBoolean();
        if (union != all || !(union || calls.dialect().has(Dialect.Feature.SET_DIFFERENCE))) {
            throw new Declined(type + (all ? " ALL" : ""));
        }
        List<Select> branches = new ArrayList<>();
        for (JsonNode child : operator.path("children")) {
            Select branch = render(child);
            branches.add(unordered(branch.limit.isEmpty() ? branch : nest(branch)));
            if (branch.correlated
                    || branch.columns.size() != branches.getFirst().columns.size()) {
                throw new Declined("this " + type);
            }
        }
        String alias = alias();
        List<Value> columns = IntStream.range(0, branches.getFirst().columns.size())
                .mapToObj(position -> Calls.anyOf(
                        alias + ".c" + position,
                        branches.stream()
                                .map(branch -> branch.columns.get(position))
                                .toList()))
                .toList();
        columns.forEach(column ->
                calls.requireComputed(union ? column.type() : calls.key(column).type()));
        List<String> parts = branches.stream()
                .map(branch ->
                        branch.sql(branch.columns.stream().map(Value::sql).toList(), calls.dialect()))
                .toList();
        double rows =
                union ? branches.stream().mapToDouble(branch -> branch.rows).sum() : branches.getFirst().rows;
        Select select = new Select(
                "(" + String.join(union ? " UNION ALL " : " " + type + " ", parts) + ") " + alias, columns, rows);
        select.arbitrary = branches.stream().anyMatch(branch -> branch.arbitrary);
        return select;
    }

    /** A CTE is written out at each use, which leaves the engine free to push conditions into it. */
    private Select commonTable(long index) {
        JsonNode definition = commonTables.get(index);
        if (definition == null) {
            throw new Declined("a recursive CTE");
        }
        double scanned = scannedRows;
        Select select = render(definition);
        if (!commonTablesRead.add(index)) {
            scannedRows = scanned;
            if (select.arbitrary) {
                throw new Declined("a CTE with a LIMIT or window that is read twice");
            }
        }
        return select;
    }

    /** The operator's first child, nested if it has gone past the stage. */
    private Select input(JsonNode operator, Stage latest) {
        return upTo(latest, render(PlanTree.child(operator, 0)));
    }

    Select upTo(Stage latest, Select select) {
        return select.stage.compareTo(latest) > 0 ? nest(select) : select;
    }

    static Select unordered(Select select) {
        select.orders = List.of();
        return select;
    }

    private Select nest(Select select) {
        return select.nested(alias(), calls.dialect());
    }

    Expressions over(Select select) {
        return new Expressions(calls, select.columns::get);
    }

    private String alias() {
        return "t" + ++aliases;
    }
}
