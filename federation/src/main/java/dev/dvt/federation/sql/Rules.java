package dev.dvt.federation.sql;

import static dev.dvt.federation.sql.Operand.ANY;
import static dev.dvt.federation.sql.Operand.BOOLEAN;
import static dev.dvt.federation.sql.Operand.EXACT;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The calls that an engine evaluates just as DuckDB does. The first rule that fits is taken, and a call that none fits
 * stays in DuckDB. Where DuckDB gives a value, a rule must give the same or make the engine fail; where DuckDB fails, so
 * must the engine. Overflow of exact numbers is seen to by {@link Dialect#within}.
 *
 * <p>Names are DuckDB's, and also {@code cast}, {@code and}, {@code or}, {@code not}, {@code in}, {@code is null}, {@code
 * coalesce}, {@code same} for IS NOT DISTINCT FROM, {@code joins} for that as a join's condition, and {@code like} for a
 * constant pattern that is escaped with {@code !}. An interval that is added arrives as {@code add_months} or {@code
 * add_microseconds}, with a constant.
 *
 * <p>In a template {@code $1} to {@code $9} are the operands, {@code $*} is a list of all and {@code $rest} one without
 * the first; {@code $and} and {@code $or} join all by that word. {@code $0} is the name, {@code $type} and
 * {@code $scale} are the result's, and {@code $over} is a window's clause.
 */
public final class Rules {
    private record Rule(Predicate<Call> fits, Function<Call, String> template) {}

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d|\\*|rest|and|or|type|scale|over)");

    private final Map<String, List<Rule>> rules = new HashMap<>();

    /** @param names separated by commas */
    public Rules on(String names, String template, Operand... operands) {
        return when(names, call -> fit(call, operands), _ -> template);
    }

    /** For any number of operands that are all alike. */
    public Rules onAll(String names, String template, Operand each) {
        return when(names, call -> call.operands().stream().allMatch(each), _ -> template);
    }

    public Rules cast(Operand from, Operand to, String template) {
        return when("cast", call -> from.test(call.operand(0)) && to.test(new Value("", call.type())), _ -> template);
    }

    public Rules when(String names, Predicate<Call> fits, Function<Call, String> template) {
        for (String name : names.split(", ", -1)) {
            rules.computeIfAbsent(name, _ -> new ArrayList<>()).add(new Rule(fits, template));
        }
        return this;
    }

    /** Keeps the rules that follow, such as the standard ones, from taking these calls. */
    public Rules decline(String names, Predicate<Call> fits) {
        return when(names, fits, _ -> "");
    }

    /** Adds what SQL's standard settles for values that compare as DuckDB's do. */
    public Rules orStandard() {
        return on("=, <>, <, <=, >, >=", "($1 $0 $2)", ANY, ANY)
                .on("same, joins", "($1 IS NOT DISTINCT FROM $2)", ANY, ANY)
                .onAll("and", "($and)", BOOLEAN)
                .onAll("or", "($or)", BOOLEAN)
                .on("not", "(NOT $1)", BOOLEAN)
                .on("is null", "($1 IS NULL)", ANY)
                .onAll("in", "($1 IN ($rest))", ANY)
                .onAll("coalesce", "COALESCE($*)", ANY)
                .on("+, -, *", "($1 $0 $2)", EXACT, EXACT)
                .on("-", "(- $1)", EXACT)
                .on("abs", "ABS($1)", EXACT)
                .on("count_star", "COUNT(*)$over")
                .on("count", "COUNT($1)$over", ANY)
                .on("min, max", "$0($1)$over", ANY)
                .on("row_number, rank, dense_rank", "$0()$over")
                .on("first_value, last_value", "$0($1)$over", ANY)
                .on("lag, lead", "$0($1, $2)$over", ANY, Operand.number(offset -> offset >= 0));
    }

    /** The call in the dialect, unless no rule takes it. */
    public Optional<String> render(Call call, Dialect dialect) {
        return rules.getOrDefault(call.name(), List.of()).stream()
                .filter(rule -> rule.fits().test(call))
                .findFirst()
                .map(rule -> rule.template().apply(call))
                .filter(template -> !template.isEmpty())
                .map(template -> PLACEHOLDER
                        .matcher(template)
                        .replaceAll(found -> Matcher.quoteReplacement(fill(found, call, dialect))));
    }

    private static String fill(MatchResult placeholder, Call call, Dialect dialect) {
        return switch (placeholder.group(1)) {
            case "0" -> call.name();
            case "*" -> list(call, 0, ", ");
            case "rest" -> list(call, 1, ", ");
            case "and" -> list(call, 0, " AND ");
            case "or" -> list(call, 0, " OR ");
            case "type" -> dialect.typeName(call.type());
            case "scale" -> String.valueOf(call.type().scale());
            case "over" -> call.window();
            default ->
                (call.distinct() ? "DISTINCT " : "")
                        + call.operand(Integer.parseInt(placeholder.group(1)) - 1)
                                .sql();
        };
    }

    private static String list(Call call, int skipped, String separator) {
        return call.operands().stream().skip(skipped).map(Value::sql).collect(joining(separator));
    }

    private static boolean fit(Call call, Operand... operands) {
        return call.operands().size() == operands.length
                && IntStream.range(0, operands.length).allMatch(index -> operands[index].test(call.operand(index)));
    }
}
