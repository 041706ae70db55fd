package dev.dvt.federation.incremental;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.store.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds, in DuckDB's syntax tree of a model, the places where it asks its own table for nothing but greatest values.
 * Constants can stand there, so the table is not extracted and the planner can push the comparison to a source.
 */
final class Watermarks {
    /**
     * A SELECT from the model's table alone, with no other clause, whose columns occur only as {@code max(column)}.
     *
     * @param maxima each call, with the column that it names
     * @param scalar the subquery that it is, where that is used as a value
     */
    private record Use(
            JsonNode select,
            Map<JsonNode, String> maxima,
            @Nullable JsonNode scalar) {}

    private record Edit(int start, int end, String text) {}

    private static final List<String> OTHER_CLAUSES =
            List.of("where_clause", "group_expressions", "group_sets", "having", "qualify", "sample", "modifiers");

    private final byte[] sql;
    private final Model.Input own;
    private final List<String> columns;
    private final List<Use> uses = new ArrayList<>();
    private final List<JsonNode> rowConditions = new ArrayList<>();
    private boolean readsRows;

    /** @param columns those of the model's table */
    Watermarks(DuckSession session, String sql, Model.Input own, List<String> columns) {
        this.sql = sql.getBytes(UTF_8);
        this.own = own;
        this.columns = columns;
        String serialize =
                "SELECT json_serialize_sql(" + Duck.literal(sql) + ", skip_null := true, skip_empty := true)";
        JsonNode tree = Json.read(
                session.query("read the model's SQL", serialize, row -> row.getString(1))
                        .getFirst(),
                JsonNode.class);
        readsRows = !tree.has("statements");
        visit(tree, null);
    }

    private void visit(JsonNode node, @Nullable JsonNode scalar) {
        if (is(node, "SELECT_NODE")) {
            List.of("where_clause", "having", "qualify").forEach(clause -> addConditions(node.path(clause)));
            Map<JsonNode, String> maxima = new LinkedHashMap<>();
            if (isOwnTable(node.path("from_table"))
                    && OTHER_CLAUSES.stream().noneMatch(node::has)
                    && node.path("cte_map").isEmpty()
                    && collectMaxima(node.path("select_list"), node.path("from_table"), maxima)
                    && !maxima.isEmpty()) {
                uses.add(new Use(node, maxima, node.path("select_list").size() == 1 ? scalar : null));
                return;
            }
        }
        readsRows |= isOwnTable(node);
        if (node.path("subquery_type").asText().equals("SCALAR")) {
            visit(node.at("/subquery/node"), node);
        } else {
            node.forEach(child -> visit(child, null));
        }
    }

    private void addConditions(JsonNode condition) {
        if (is(condition, "CONJUNCTION_AND")) {
            condition.path("children").forEach(this::addConditions);
        } else {
            rowConditions.add(condition);
        }
    }

    /** False if the expression reads the table in any other way, as another aggregate or a window would. */
    private boolean collectMaxima(JsonNode node, JsonNode table, Map<JsonNode, String> maxima) {
        String kind = node.path("class").asText();
        String function = node.path("function_name").asText().toLowerCase(Locale.ROOT);
        if (kind.equals("FUNCTION") && function.equals("max")) {
            Optional<String> column = column(node.at("/arguments/0/expression"), table)
                    .filter(_ -> node.path("arguments").size() == 1 && !node.has("filter"));
            column.ifPresent(name -> maxima.put(node, name));
            return column.isPresent();
        }
        // Without a catalog, count(1) cannot be told from a scalar function, so only known ones pass.
        boolean plain = switch (kind) {
            case "COLUMN_REF", "STAR", "SUBQUERY", "WINDOW", "POSITIONAL_REFERENCE" -> false;
            case "FUNCTION" ->
                node.path("is_operator").asBoolean()
                        || function.matches("to_\\w+s|trunc|date_\\w+|greatest|least|ifnull");
            default -> true;
        };
        return plain && node.valueStream().allMatch(child -> collectMaxima(child, table, maxima));
    }

    private Optional<String> column(JsonNode reference, JsonNode table) {
        JsonNode names = reference.path("column_names");
        String alias = table.path("alias").asText(own.table());
        if (names.size() > 2 || (names.size() == 2 && !names.path(0).asText().equalsIgnoreCase(alias))) {
            return Optional.empty();
        }
        return columns.stream()
                .filter(names.path(names.size() - 1).asText()::equalsIgnoreCase)
                .findFirst();
    }

    private boolean isOwnTable(JsonNode node) {
        return is(node, "BASE_TABLE") && node.path("schema_name").asText().equals(own.schema());
    }

    /** The columns whose greatest values are asked for. */
    Set<String> columns() {
        Set<String> asked = new LinkedHashSet<>();
        uses.forEach(use -> asked.addAll(use.maxima().values()));
        return asked;
    }

    /** Whether the table is read in any other way too, so that it stays an input. */
    boolean readsRows() {
        return readsRows;
    }

    /** Whether the table is read only in conditions of the form {@code x > (select max(...) from this)}. */
    boolean isStrict() {
        return !readsRows && !uses.isEmpty() && uses.stream().allMatch(this::isStrict);
    }

    private boolean isStrict(Use use) {
        return use.maxima().containsKey(withoutDefault(use.select().at("/select_list/0")))
                && rowConditions.stream()
                        .map(condition -> is(condition, "COMPARE_GREATERTHAN")
                                ? condition.path("right")
                                : is(condition, "COMPARE_LESSTHAN")
                                        ? condition.path("left")
                                        : MissingNode.getInstance())
                        .anyMatch(bound -> withoutDefault(bound).equals(use.scalar()));
    }

    /** A cast may round the watermark down, so only a default for NULL is seen through. */
    private static JsonNode withoutDefault(JsonNode expression) {
        return is(expression, "OPERATOR_COALESCE") ? expression.at("/children/0") : expression;
    }

    /** The SQL with each column's greatest value in place, as a literal. */
    String fold(Map<String, String> literals) {
        List<Edit> edits = new ArrayList<>();
        for (Use use : uses) {
            JsonNode scalar = use.scalar();
            JsonNode only = use.select().at("/select_list/0");
            List<Edit> calls = new ArrayList<>();
            use.maxima().forEach((call, column) -> calls.add(edit(call, requireNonNull(literals.get(column)))));
            if (scalar == null) {
                edits.addAll(calls);
                edits.add(edit(use.select().path("from_table"), "(SELECT 1)"));
            } else {
                // An alias may follow the expression, and a cast's place is only that of its operator.
                int from = start(use.select().path("from_table"));
                String head = apply(calls, start(scalar), from).replaceFirst("(?is)^[(\\s]*select\\b", "");
                String value = head.replaceFirst("(?is)(" + aliasPattern(only) + ")?\\s*\\bfrom\\s*$", "");
                edits.add(
                        value.equals(head) || start(only) > from
                                ? edit(scalar, keepAsSubquery(calls, use, scalar))
                                : edit(scalar, "(" + value + "\n)"));
            }
        }
        return apply(edits, 0, sql.length);
    }

    /** For spellings that put FROM first, or a comment after it. */
    private String keepAsSubquery(List<Edit> calls, Use use, JsonNode scalar) {
        List<Edit> inner = new ArrayList<>(calls);
        inner.add(edit(use.select().path("from_table"), "(SELECT 1)"));
        return apply(inner, start(scalar), edit(scalar, "").end());
    }

    private static String aliasPattern(JsonNode expression) {
        return expression.has("alias")
                ? "(\\s+as)?\\s+\"?" + Pattern.quote(expression.path("alias").asText()) + "\"?"
                : "";
    }

    private String apply(List<Edit> edits, int start, int end) {
        StringBuilder text = new StringBuilder();
        int position = start;
        for (Edit edit :
                edits.stream().sorted(Comparator.comparingInt(Edit::start)).toList()) {
            if (edit.end() <= end) {
                text.append(new String(sql, position, edit.start() - position, UTF_8))
                        .append(edit.text());
                position = edit.end();
            }
        }
        return text.append(new String(sql, position, end - position, UTF_8)).toString();
    }

    /** DuckDB counts places in bytes. */
    private static Edit edit(JsonNode node, String text) {
        return new Edit(
                start(node), start(node) + node.path("query_location_length").asInt(), text);
    }

    private static int start(JsonNode node) {
        return node.path("query_location").asInt();
    }

    private static boolean is(JsonNode node, String type) {
        return node.path("type").asText().equals(type);
    }
}
