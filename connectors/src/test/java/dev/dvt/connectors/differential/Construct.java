package dev.dvt.connectors.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One line of {@code constructs.txt}, which explains the holes in a template. */
record Construct(Role role, Sort sort, String template) {
    enum Role {
        SCALAR,
        AGGREGATE,
        WINDOW,
        SUBQUERY,
        JOIN,
        SET,
        CLAUSE
    }

    private static final Pattern HOLE = Pattern.compile("\\{([^{}]*)}");

    static final List<Construct> ALL = parse(lines(Construct.class, "constructs.txt"));

    /** The lines of a resource, without comments and blank ones. */
    static List<String> lines(Class<?> neighbour, String name) {
        try (InputStream text = requireNonNull(neighbour.getResourceAsStream(name), name)) {
            return new String(text.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<Construct> parse(List<String> lines) {
        List<Construct> all = new ArrayList<>();
        String[] heading = {};
        for (String line : lines) {
            if (line.startsWith("[")) {
                heading = line.substring(1, line.length() - 1).split(" ", -1);
                continue;
            }
            Role role = Role.valueOf(heading[0].toUpperCase(Locale.ROOT));
            String result = heading.length > 1 ? heading[1] : "boolean";
            for (Sort each : line.contains("T}") ? List.of(Sort.values()) : List.of(Sort.WHOLE)) {
                all.add(new Construct(
                        role, result.equals("T") ? each : Sort.named(result), line.replace("T}", each + "}")));
            }
        }
        return all;
    }

    /** The template with one of each list of choices picked, and every other hole filled by its name. */
    String fill(UnaryOperator<String> filler, Function<List<String>, String> chooser) {
        return HOLE.matcher(template)
                .replaceAll(hole -> Matcher.quoteReplacement(
                        hole.group(1).contains("|")
                                ? chooser.apply(List.of(hole.group(1).split("\\|", -1)))
                                : filler.apply(hole.group(1))));
    }

    /** Whether it is a column's value, so that one query can show many of its role. */
    boolean isColumn() {
        return role == Role.SCALAR || role == Role.WINDOW || role == Role.AGGREGATE;
    }

    /** One query that uses all of these, which are columns of one role. */
    static String example(List<Construct> columns) {
        String rest = columns.getFirst().role() == Role.AGGREGATE ? " group by a.k" : "";
        return IntStream.range(0, columns.size())
                .mapToObj(index -> columns.get(index).plainest() + " as v" + index)
                .collect(joining(", ", "select a.k, ", " from <a> a" + rest));
    }

    /** Over ordinary columns, and with the first of each list of choices. */
    private String plainest() {
        AtomicInteger used = new AtomicInteger();
        return fill(
                hole -> switch (hole) {
                    case "partition" -> "partition by a.k";
                    case "order" -> "a.id";
                    case "key" -> "a.small";
                    case "from" -> "from <b> b where b.k = a.k";
                    default -> {
                        Sort wanted = Sort.named(hole.replaceFirst("^[=:]", ""));
                        int turn = used.getAndIncrement() % 2;
                        String column = (hole.startsWith(":") ? "b." : "a.") + wanted.plainColumns.get(turn);
                        // Not every engine has a boolean type.
                        yield hole.startsWith("=")
                                ? wanted.constants.get(turn)
                                : wanted == Sort.BOOLEAN ? "(" + column + " > 1)" : column;
                    }
                },
                List::getFirst);
    }

    /** The plainest query that uses it. */
    String example() {
        String sql = plainest();
        return switch (role) {
            case SCALAR, WINDOW, AGGREGATE -> example(List.of(this));
            case SUBQUERY ->
                sort == Sort.BOOLEAN
                        ? "select a.id from <a> a where " + sql
                        : "select a.id, " + sql + " as v from <a> a";
            case JOIN ->
                "select a.id from <a> a " + sql + " <b> b"
                        + (sql.equals("cross join") ? " where a.id < b.id" : " on a.k = b.k");
            case SET -> "select k from <a> " + sql + " select k from <b>";
            case CLAUSE ->
                switch (sql) {
                    case "distinct" -> "select distinct k, label from <a>";
                    case "distinct on" -> "select distinct on (k) k, id from <a> order by k, id";
                    case "having" -> "select k from <a> group by k having count(*) > 1";
                    case "rollup" -> "select k, count(*) as v from <a> group by rollup (k)";
                    case "qualify" -> "select id from <a> qualify row_number() over (partition by k order by id) = 1";
                    case "limit" -> "select label, id from <a> order by label, id limit 3";
                    case "offset" -> "select label, id from <a> order by label, id limit 3 offset 2";
                    case "with" -> "with c as (select id, k from <a>) select x.id from c x join c y on x.id = y.k";
                    default -> throw new IllegalStateException(sql);
                };
        };
    }
}
