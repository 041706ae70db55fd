package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** DuckDB's syntax tree of a model's SQL as JSON, and the way back. */
record Syntax(DuckSession session) {
    /** The inputs' catalog within a tree. DuckDB prints a name in quotes, as a model has it, only if it needs them. */
    static final String CATALOG = "dvt inputs";

    private static final String IN_TREE = Naming.DUCKDB.quote(CATALOG) + ".";
    private static final String IN_MODEL = Naming.DUCKDB.quote(Model.INPUT_CATALOG) + ".";

    /** Empty for SQL that DuckDB cannot write as a tree. */
    Optional<ObjectNode> parse(String sql) {
        String call = "json_serialize_sql(" + Duck.literal(sql.replace(IN_MODEL, IN_TREE)) + ", skip_null := true)";
        JsonNode statements = Json.read(value(call), JsonNode.class).path("statements");
        return statements.size() == 1 && !sql.contains(IN_TREE)
                ? Optional.of((ObjectNode) statements.get(0).path("node"))
                : Optional.empty();
    }

    String print(JsonNode query) {
        ObjectNode document = Json.MAPPER.createObjectNode().put("error", false);
        document.putArray("statements").addObject().set("node", query);
        return value("json_deserialize_sql(" + Duck.literal(Json.write(document)) + ")")
                .replace(IN_TREE, IN_MODEL);
    }

    /** A part of the tree of a query that is known to parse. */
    ObjectNode part(String sql, String pointer) {
        return (ObjectNode) parse(sql).orElseThrow().at(pointer);
    }

    /** The query as a table in FROM. */
    ObjectNode subquery(ObjectNode query, String alias) {
        ObjectNode table = part("FROM (SELECT 1)", "/from_table").put("alias", alias);
        table.withObject("subquery").set("node", query);
        return table;
    }

    /** The name by which a query knows a table in its FROM; empty if it has none. */
    static String alias(JsonNode table) {
        String alias = table.path("alias").asText();
        return alias.isEmpty() ? table.path("table_name").asText() : alias;
    }

    /** The node and all objects below it. */
    static Stream<JsonNode> objects(JsonNode node) {
        Stream<JsonNode> below =
                node.valueStream().filter(JsonNode::isContainerNode).flatMap(Syntax::objects);
        return node.isObject() ? Stream.concat(Stream.of(node), below) : below;
    }

    static boolean is(JsonNode node, String type) {
        return node.path("type").asText().equals(type);
    }

    static void replace(JsonNode node, ObjectNode content) {
        ((ObjectNode) node).removeAll().setAll(content);
    }

    /** A copy of a tree or a plan without what only tells how it was spelled. */
    static JsonNode essence(JsonNode tree) {
        JsonNode copy = tree.deepCopy();
        List<String> spelling = List.of("query_location", "query_location_length", "alias", "bound_columns");
        objects(copy).toList().forEach(node -> ((ObjectNode) node).remove(spelling));
        return copy;
    }

    private String value(String expression) {
        return session.query("plan the model", "SELECT " + expression, row -> row.getString(1))
                .getFirst();
    }
}
