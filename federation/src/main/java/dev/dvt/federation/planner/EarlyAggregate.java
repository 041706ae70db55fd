package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Has a large table of an inner join summed and counted at its source, grouped by all its columns that the join and the
 * rest of the query use. The query then adds up those parts.
 */
final class EarlyAggregate {
    private static final Set<String> AGGREGATES = Set.of("sum", "count", "count_star", "min", "max");
    private static final List<String> CLAUSES =
            List.of("select_list", "group_expressions", "having", "modifiers", "where_clause");

    private final Subqueries subqueries;
    private final Sandbox sandbox;
    private final Syntax syntax;
    private final ObjectNode query;
    private final List<JsonNode> scope;

    EarlyAggregate(Subqueries subqueries, Sandbox sandbox, Subqueries.Place place) {
        this.subqueries = subqueries;
        this.sandbox = sandbox;
        syntax = new Syntax(sandbox.session());
        query = place.query();
        scope = place.scope();
    }

    void tryEachTable() {
        if (joins().findAny().isEmpty()
                || query.has("qualify")
                || query.has("sample")
                || aggregates().isEmpty()
                || !joins().allMatch(EarlyAggregate::isInner)) {
            return;
        }
        for (int position = 0; position < tables().size(); position++) {
            Set<Integer> inputs = subqueries.inputs(tables().get(position), scope);
            if (subqueries.isLarge(inputs)
                    && sandbox.engineOf(inputs).isPresent()
                    && expressions().allMatch(this::isPlain)) {
                // The CTEs stay the very same nodes, which the search has yet to visit.
                ObjectNode before = query.deepCopy().set("cte_map", query.get("cte_map"));
                if (rewrite(tables().get(position))
                        .filter(subqueries::pushAggregate)
                        .isPresent()) {
                    return;
                }
                Syntax.replace(query, before);
            }
        }
    }

    private Stream<JsonNode> joins() {
        return joinTree(query.path("from_table")).filter(node -> Syntax.is(node, "JOIN"));
    }

    private List<JsonNode> tables() {
        return joinTree(query.path("from_table"))
                .filter(node -> !Syntax.is(node, "JOIN"))
                .toList();
    }

    private static Stream<JsonNode> joinTree(JsonNode table) {
        return Syntax.is(table, "JOIN")
                ? Stream.of(Stream.of(table), joinTree(table.path("left")), joinTree(table.path("right")))
                        .flatMap(nodes -> nodes)
                : Stream.of(table);
    }

    private static boolean isInner(JsonNode join) {
        return join.path("join_type").asText().equals("INNER")
                && join.path("ref_type").asText().matches("REGULAR|CROSS")
                && join.path("alias").asText().isEmpty()
                && !join.has("sample");
    }

    private Stream<JsonNode> expressions() {
        return Stream.concat(CLAUSES.stream().map(query::path), joins().map(join -> join.path("condition")))
                .flatMap(Syntax::objects)
                .filter(node -> node.has("class"));
    }

    private List<JsonNode> aggregates() {
        return expressions().filter(EarlyAggregate::isAggregate).toList();
    }

    private static boolean isAggregate(JsonNode expression) {
        return Syntax.is(expression, "FUNCTION") && AGGREGATES.contains(function(expression));
    }

    private static String function(JsonNode call) {
        return Naming.key(call.path("function_name").asText());
    }

    /** Nothing else may see how many rows there are: no other aggregate, no macro that hides one, nothing volatile. */
    private boolean isPlain(JsonNode expression) {
        return switch (expression.path("class").asText()) {
            case "FUNCTION" ->
                isAggregate(expression)
                        ? expression.at("/order_bys/orders").isEmpty()
                                && !expression.path("export_state").asBoolean()
                                && expression.path("arguments").size() <= 1
                        : sandbox.isScalar(function(expression));
            case "COLUMN_REF" -> expression.path("column_names").size() <= 2;
            case "CONSTANT", "CAST", "CASE", "COMPARISON", "CONJUNCTION", "OPERATOR", "BETWEEN", "TYPE", "WINDOW" ->
                true;
            default -> false;
        };
    }

    /** Gives the new subquery in the table's place. Where it gives none, the query may be left half changed. */
    private Optional<Subqueries.Place> rewrite(JsonNode table) {
        String alias = Syntax.alias(table);
        ObjectNode partial = syntax.part("SELECT *", "").set("from_table", table.deepCopy());
        Optional<List<Column>> columns = describe(partial);
        Optional<List<Column>> names = describe(query);
        if (alias.isEmpty()
                || columns.isEmpty()
                || names.isEmpty()
                || !tables().stream().allMatch(this::standsAlone)) {
            return Optional.empty();
        }
        Set<String> shared = joins().flatMap(join -> join.path("using_columns").valueStream())
                .map(name -> Naming.key(name.asText()))
                .collect(Collectors.toSet());
        Owner owner = new Owner(
                Naming.key(alias),
                columns.get().stream().map(column -> Naming.key(column.name())).collect(Collectors.toSet()),
                shared);
        if (expressions().anyMatch(owner::isObscure) || aggregates().stream().anyMatch(call -> !owner.canSplit(call))) {
            return Optional.empty();
        }
        nameAggregates(names.get());
        List<JsonNode> parts = new ArrayList<>();
        aggregates().stream().filter(owner::takes).forEach(call -> split(call, parts));
        moveConditions(owner, partial);

        Set<String> keys = new LinkedHashSet<>(
                shared.stream().filter(owner.columns()::contains).sorted().toList());
        expressions().filter(owner::mayOwn).forEach(reference -> keys.add(Owner.column(reference)));
        // Grouping takes -0 for 0, which the rest of the query may tell apart.
        boolean floating = columns.get().stream()
                .anyMatch(column -> keys.contains(Naming.key(column.name()))
                        && (column.type().contains(Kind.FLOAT) || column.type().contains(Kind.DOUBLE)));
        if (keys.isEmpty() || floating) {
            return Optional.empty();
        }
        String list = columns.get().stream()
                .filter(column -> keys.contains(Naming.key(column.name())))
                .map(column -> Naming.DUCKDB.quote(column.name()))
                .collect(Collectors.joining(", "));
        ObjectNode grouped = syntax.part("SELECT " + list + " GROUP BY " + list, "");
        List.of("select_list", "group_expressions", "group_sets")
                .forEach(clause -> partial.set(clause, grouped.get(clause)));
        partial.withArray("select_list").addAll(parts);
        Syntax.replace(table, syntax.subquery(partial, alias));
        return Optional.of(new Subqueries.Place(partial, scope));
    }

    /** A lateral table may look at the rows of the others. */
    private boolean standsAlone(JsonNode table) {
        return Syntax.is(table, "BASE_TABLE")
                || describe(syntax.part("SELECT *", "").set("from_table", table))
                        .isPresent();
    }

    private Optional<List<Column>> describe(ObjectNode select) {
        return subqueries.describe(subqueries.standalone(new Subqueries.Place(select, scope)));
    }

    /** A column with no alias is named after its expression, which is about to change. */
    private void nameAggregates(List<Column> names) {
        JsonNode items = query.path("select_list");
        for (int position = 0; position < Math.min(items.size(), names.size()); position++) {
            ObjectNode item = (ObjectNode) items.get(position);
            if (item.path("alias").asText().isEmpty() && Syntax.objects(item).anyMatch(EarlyAggregate::isAggregate)) {
                item.put("alias", names.get(position).name());
            }
        }
    }

    private void split(JsonNode call, List<JsonNode> parts) {
        String part = "dvt_part_" + parts.size();
        parts.add(call.<ObjectNode>deepCopy().put("alias", part));
        String total = function(call).startsWith("count")
                ? "CAST(coalesce(sum(" + part + "), 0) AS BIGINT)"
                : function(call) + "(" + part + ")";
        Syntax.replace(
                call,
                syntax.part("SELECT " + total, "/select_list/0")
                        .put("alias", call.path("alias").asText()));
    }

    private void moveConditions(Owner owner, ObjectNode partial) {
        List<JsonNode> conditions = conjuncts(query.path("where_clause")).toList();
        setConditions(partial, conditions.stream().filter(owner::ownsAll).toList());
        setConditions(
                query,
                conditions.stream()
                        .filter(condition -> !owner.ownsAll(condition))
                        .toList());
    }

    private static Stream<JsonNode> conjuncts(JsonNode condition) {
        return Syntax.is(condition, "CONJUNCTION_AND")
                ? condition.path("children").valueStream().flatMap(EarlyAggregate::conjuncts)
                : Stream.of(condition).filter(JsonNode::isObject);
    }

    private void setConditions(ObjectNode select, List<JsonNode> conditions) {
        select.remove("where_clause");
        if (conditions.size() == 1) {
            select.set("where_clause", conditions.getFirst());
        } else if (conditions.size() > 1) {
            ObjectNode all = syntax.part("SELECT a AND b", "/select_list/0");
            ArrayNode children = all.putArray("children");
            children.addAll(conditions);
            select.set("where_clause", all);
        }
    }

    /**
     * Tells which references mean one table of the join. All names are as {@link Naming#key} gives them.
     *
     * @param shared the columns of USING, whose bare name may mean the other table's
     */
    private record Owner(String alias, Set<String> columns, Set<String> shared) {
        static String column(JsonNode reference) {
            JsonNode names = reference.path("column_names");
            return Naming.key(names.path(names.size() - 1).asText());
        }

        private static String first(JsonNode reference) {
            return Naming.key(reference.at("/column_names/0").asText());
        }

        private static boolean isBare(JsonNode reference) {
            return reference.path("column_names").size() == 1;
        }

        boolean mayOwn(JsonNode node) {
            return Syntax.is(node, "COLUMN_REF")
                    && columns.contains(column(node))
                    && (isBare(node) || first(node).equals(alias));
        }

        /** The whole row as a struct, or a field of one of its columns. */
        boolean isObscure(JsonNode node) {
            return Syntax.is(node, "COLUMN_REF")
                    && !mayOwn(node)
                    && (first(node).equals(alias) || columns.contains(first(node)));
        }

        boolean ownsAll(JsonNode expression) {
            return Syntax.objects(expression)
                    .filter(node -> Syntax.is(node, "COLUMN_REF"))
                    .allMatch(reference ->
                            mayOwn(reference) && !(isBare(reference) && shared.contains(column(reference))));
        }

        boolean takes(JsonNode aggregate) {
            return !aggregate.path("distinct").asBoolean() && ownsAll(aggregate);
        }

        /** An aggregate that stays as it is must not mind how often a row comes. */
        boolean canSplit(JsonNode aggregate) {
            return takes(aggregate)
                    || aggregate.path("distinct").asBoolean()
                    || function(aggregate).matches("min|max");
        }
    }
}
