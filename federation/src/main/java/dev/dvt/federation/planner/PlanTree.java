package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.store.Json;
import java.util.Optional;

/** DuckDB's logical plan as JSON. An operator's expressions name the columns of its child by position. */
final class PlanTree {
    private PlanTree() {}

    /** Empty where DuckDB cannot plan the query, or cannot write the plan down, as for PIVOT without IN. */
    static Optional<JsonNode> of(DuckSession session, String query, boolean optimized) {
        String sql = "SELECT json_serialize_plan(" + Duck.literal(query) + ", optimize := " + optimized
                + ", skip_null := true)";
        String json =
                session.query("plan the model", sql, row -> row.getString(1)).getFirst();
        JsonNode plans = Json.read(json.replace("\"value\":NAN", "\"value\":NaN"), JsonNode.class)
                .path("plans");
        return plans.size() == 1 ? Optional.of(plans.get(0)) : Optional.empty();
    }

    /** An operator's type without {@code LOGICAL_}, or an expression's type. */
    static String type(JsonNode node) {
        String type = node.path("type").asText();
        return type.startsWith("LOGICAL_") ? type.substring("LOGICAL_".length()) : type;
    }

    static boolean is(JsonNode node, String type) {
        return type(node).equals(type);
    }

    static JsonNode child(JsonNode node, int position) {
        return node.path("children").path(position);
    }

    /** The position of the column that the expression is, or -1 for any other expression. */
    static int reference(JsonNode expression) {
        return is(expression, "BOUND_REF") ? expression.path("index").asInt() : -1;
    }
}
