package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.names.Naming;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has the first rows of a large table found at its source, where only the select list keeps the query from going there. */
record EarlyLimit(Subqueries subqueries, Sandbox sandbox, Subqueries.Place place) {
    void tryTable() {
        ObjectNode query = place.query();
        JsonNode table = query.path("from_table");
        if (!limitsRowsOfOneTable(query)
                || !subqueries.isLarge(subqueries.inputs(table, place.scope()))
                || !keepsRows(query.path("select_list"))
                || !sortsByColumns(query)) {
            return;
        }
        Syntax syntax = new Syntax(sandbox.session());
        ObjectNode before = query.deepCopy().set("cte_map", query.get("cte_map"));
        ObjectNode first = syntax.part("SELECT *", "").set("from_table", table);
        first.set("modifiers", query.path("modifiers").deepCopy());
        if (query.has("where_clause")) {
            first.set("where_clause", query.remove("where_clause"));
        }
        query.withArray("modifiers").removeIf(modifier -> Syntax.is(modifier, "LIMIT_MODIFIER"));
        query.set("from_table", syntax.subquery(first, Syntax.alias(table)));
        if (!subqueries.push(new Subqueries.Place(first, place.scope()))) {
            Syntax.replace(query, before);
        }
    }

    private static boolean limitsRowsOfOneTable(JsonNode query) {
        List<String> modifiers = query.path("modifiers")
                .valueStream()
                .map(modifier -> modifier.path("type").asText())
                .toList();
        return (modifiers.equals(List.of("LIMIT_MODIFIER"))
                        || modifiers.equals(List.of("ORDER_MODIFIER", "LIMIT_MODIFIER")))
                && query.at("/from_table/type").asText().matches("BASE_TABLE|SUBQUERY")
                && !Syntax.alias(query.path("from_table")).isEmpty()
                && query.path("aggregate_handling").asText().equals("STANDARD_HANDLING")
                && query.path("group_expressions").isEmpty()
                && query.path("group_sets").isEmpty()
                && Stream.of("having", "qualify", "sample").noneMatch(query::has);
    }

    /** Whether each row in gives one row out, which depends on no other. */
    private boolean keepsRows(JsonNode items) {
        return Syntax.objects(items).allMatch(node -> switch (node.path("class").asText()) {
            case "FUNCTION" ->
                sandbox.isScalar(Naming.key(node.path("function_name").asText()));
            case "WINDOW" -> false;
            case "STAR" ->
                node.path("replace_list").isEmpty()
                        && node.path("rename_list").isEmpty()
                        && !node.path("columns").asBoolean();
            default -> true;
        });
    }

    /** In ORDER BY, a number or an alias means an item of the select list. */
    private static boolean sortsByColumns(JsonNode query) {
        Set<String> aliases = query.path("select_list")
                .valueStream()
                .map(item -> Naming.key(item.path("alias").asText()))
                .collect(Collectors.toSet());
        return query.at("/modifiers/0/orders")
                .valueStream()
                .map(order -> order.path("expression"))
                .allMatch(key -> Syntax.is(key, "COLUMN_REF")
                        && !aliases.contains(
                                Naming.key(key.at("/column_names/0").asText())));
    }
}
