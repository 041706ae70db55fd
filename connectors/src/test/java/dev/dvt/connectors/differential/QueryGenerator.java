package dev.dvt.connectors.differential;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.differential.Construct.Role;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes one query that has a single right answer, whatever order its rows are read in. */
final class QueryGenerator {
    /** @param settled false for a double that may be either of 0 and -0, and so must not be computed with */
    private record Value(String sql, Sort sort, boolean settled) {
        Value(String sql, Sort sort) {
            this(sql, sort, true);
        }

        Value picked() {
            return new Value(sql, sort, sort != Sort.DOUBLE);
        }

        Value as(String other) {
            return new Value(other, sort, settled);
        }
    }

    /** @param columns by their names */
    private record Select(String sql, List<Value> columns) {}

    /** @param identity values in which any two rows differ, unless they are the same in all */
    private record From(String sql, List<Value> scope, List<Value> identity) {}

    private static final List<Sort> COMMON_SORTS = Stream.concat(
                    Stream.of(Sort.values()),
                    Stream.of(
                            Sort.WHOLE,
                            Sort.WHOLE,
                            Sort.WHOLE,
                            Sort.TEXT,
                            Sort.TEXT,
                            Sort.TEXT,
                            Sort.DECIMAL,
                            Sort.DECIMAL,
                            Sort.DATE))
            .toList();

    /** Some hide a column of the tables, and some need quotes. */
    private static final List<String> NAMES =
            List.of("v", "w", "x", "y", "z", "k", "label", "id", "c0", "c1", "\"Mixed Case\"", "\"order\"", "\"é`\"");

    private final Random random;
    private final List<Construct> constructs;
    private final Map<String, List<Column>> tables;
    private final List<String> definitions = new ArrayList<>();
    private final List<Select> defined = new ArrayList<>();
    private int aliases;
    private boolean readsFirstTable;

    QueryGenerator(Random random, List<Construct> constructs, Map<String, List<Column>> tables) {
        this.random = random;
        this.constructs = constructs;
        this.tables = tables;
        readsFirstTable = chance(40);
    }

    /** @param joins whether it must read both tables */
    Query query(boolean joins) {
        String body = (joins && chance(30) ? rolledUp() : select(random.nextInt(3), joins)).sql();
        return new Query(definitions.isEmpty() ? body : "with " + String.join(", ", definitions) + " " + body);
    }

    private Select select(int depth, boolean joins) {
        int shape = random.nextInt(100);
        Optional<Construct> set = construct(Role.SET, _ -> true).filter(_ -> shape < 12);
        Select select = set.isPresent()
                ? setOperation(set.get(), depth)
                : shape < 50
                        ? plain(from(depth, joins), sorts(4))
                        : shape < 85 ? grouped(from(depth, joins)) : windowed(from(depth, joins));
        if (!clause("limit", 15)) {
            return select;
        }
        List<Value> positions = IntStream.rangeClosed(1, select.columns().size())
                .mapToObj(position -> new Value(String.valueOf(position), Sort.WHOLE))
                .toList();
        return new Select(
                select.sql() + " order by " + order(positions) + " limit " + pick(List.of(1, 3, 5, 12, 30))
                        + (clause("offset", 30) ? " offset 2" : ""),
                select.columns().stream().map(Value::picked).toList());
    }

    /** The shape in which one table may be aggregated before its join. */
    private Select rolledUp() {
        From facts = relation(0);
        From other = relation(0);
        List<Value> scope = concat(facts.scope(), other.scope());
        List<Value> keys = chance(20)
                ? List.of()
                : sorts(2).stream().map(sort -> key(sort, scope)).distinct().toList();
        List<Value> values = new ArrayList<>(keys.stream().map(Value::picked).toList());
        sorts(3).forEach(sort -> values.add(aggregate(sort, chance(85) ? facts.scope() : scope)));
        return project(
                "",
                values,
                facts.sql() + " join " + other.sql() + " on " + link(facts.scope(), other.scope()) + where(scope, 40)
                        + (keys.isEmpty()
                                ? ""
                                : keys.stream().map(Value::sql).collect(joining(", ", " group by ", ""))));
    }

    private Select setOperation(Construct operator, int depth) {
        List<Sort> sorts = sorts(2);
        Select left = plain(from(depth - 1, false), sorts);
        Select right = plain(from(depth - 1, false), sorts);
        return new Select(
                left.sql() + " " + operator.template() + " " + right.sql(),
                left.columns().stream().map(Value::picked).toList());
    }

    private Select plain(From from, List<Sort> sorts) {
        List<Value> values = new ArrayList<>();
        for (Sort sort : sorts) {
            Optional<Construct> subquery =
                    construct(Role.SUBQUERY, each -> each.sort() == sort).filter(_ -> chance(6));
            values.add(
                    subquery.isPresent()
                            ? new Value(subquery(subquery.get(), from.scope()), sort)
                            : output(sort, from.scope()));
        }
        String rest = from.sql() + where(from.scope(), 55);
        return clause("distinct", 15)
                ? project("distinct ", values.stream().map(Value::picked).toList(), rest)
                : project("", values, rest);
    }

    private Select grouped(From from) {
        List<Value> keys = chance(20)
                ? List.of()
                : sorts(2).stream()
                        .map(sort -> key(sort, from.scope()))
                        .distinct()
                        .toList();
        List<Value> values = new ArrayList<>(keys.stream().map(Value::picked).toList());
        sorts(3).forEach(sort -> values.add(aggregate(sort, from.scope())));
        String rest = from.sql() + where(from.scope(), 40);
        if (!keys.isEmpty()) {
            String list = keys.stream().map(Value::sql).collect(joining(", "));
            rest += " group by " + (clause("rollup", 8) ? "rollup (" + list + ")" : list);
        }
        if (clause("having", 20)) {
            rest += " having " + aggregate(Sort.WHOLE, from.scope()).sql() + pick(List.of(" > 1", " <= 2", " <> 0"));
        }
        return project("", values, rest);
    }

    private Value aggregate(Sort sort, List<Value> scope) {
        return construct(Role.AGGREGATE, each -> each.sort() == sort)
                .map(each -> new Value(fill(each, scope, 1), sort).picked())
                .orElse(new Value("count(*)", Sort.WHOLE));
    }

    private Select windowed(From from) {
        List<Value> values = new ArrayList<>(
                sorts(2).stream().map(sort -> output(sort, from.scope())).toList());
        String rest = from.sql() + where(from.scope(), 30);
        if (clause("distinct on", 10)) {
            String key = key(Sort.WHOLE, from.scope()).sql();
            Select first = project(
                    "distinct on (" + key + ") ", values, rest + " order by " + key + ", " + order(from.identity()));
            return new Select("select * from (" + first.sql() + ") " + alias(), first.columns());
        }
        if (clause("qualify", 20)) {
            return project(
                    "",
                    values,
                    rest + " qualify row_number() over (" + partition(from.scope()) + " order by "
                            + order(from.identity()) + ") <= 2");
        }
        Sort sort = pick(COMMON_SORTS);
        construct(Role.WINDOW, each -> each.sort() == sort)
                .ifPresent(window -> values.add(new Value(
                                window.fill(
                                        hole -> switch (hole) {
                                            case "partition" -> partition(from.scope());
                                            case "order" -> order(from.identity());
                                            case "key" -> order(List.of(key(pick(COMMON_SORTS), from.scope())));
                                            default -> operand(hole, from.scope(), 1);
                                        },
                                        this::pick),
                                sort)
                        .picked()));
        return project("", values, rest);
    }

    private String partition(List<Value> scope) {
        return chance(25)
                ? ""
                : "partition by " + key(pick(COMMON_SORTS), scope).sql();
    }

    private String order(List<Value> keys) {
        List<Value> shuffled = new ArrayList<>(keys);
        Collections.shuffle(shuffled, random);
        return shuffled.stream()
                .map(key -> key.sql() + pick(List.of("", "", " desc", " nulls first", " desc nulls first")))
                .collect(joining(", "));
    }

    private Select project(String quantifier, List<Value> values, String rest) {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        return new Select(
                IntStream.range(0, values.size())
                        .mapToObj(index -> values.get(index).sql() + " as " + names.get(index))
                        .collect(joining(", ", "select " + quantifier, " from " + rest)),
                IntStream.range(0, values.size())
                        .mapToObj(index -> values.get(index).as(names.get(index)))
                        .toList());
    }

    private From from(int depth, boolean joins) {
        From from = relation(depth);
        for (int count = joins || chance(35) ? (chance(15) ? 2 : 1) : 0; count > 0; count--) {
            String join = construct(Role.JOIN, each -> each.template().equals("join") || chance(45))
                    .map(Construct::template)
                    .orElse("join");
            From right = relation(depth - 1);
            String sql = from.sql() + " " + join + " " + right.sql();
            if (!join.equals("cross join")) {
                sql += " on " + link(from.scope(), right.scope());
                sql += chance(25) ? " and " + expression(Sort.BOOLEAN, concat(from.scope(), right.scope()), 1) : "";
            }
            from = join.equals("semi join") || join.equals("anti join")
                    ? new From(sql, from.scope(), from.identity())
                    : new From(sql, concat(from.scope(), right.scope()), concat(from.identity(), right.identity()));
        }
        return from;
    }

    /** Mostly an equality of two columns, which may differ in type or collation. */
    private String link(List<Value> left, List<Value> right) {
        for (int attempt = 0; attempt < 8; attempt++) {
            Sort sort = chance(35) ? Sort.WHOLE : pick(COMMON_SORTS);
            Sort other = sort == Sort.WHOLE && chance(15) ? pick(List.of(Sort.DECIMAL, Sort.DOUBLE)) : sort;
            if (!columns(sort, left).isEmpty() && !columns(other, right).isEmpty()) {
                String operator = chance(85) ? " = " : pick(List.of(" < ", " is not distinct from ", " <> "));
                return Query.mark(
                        Sort.BOOLEAN,
                        key(sort, left).sql() + operator + key(other, right).sql());
            }
        }
        return "true";
    }

    private From relation(int depth) {
        String alias = alias();
        if (depth <= 0 || chance(45)) {
            readsFirstTable = !readsFirstTable;
            String table = readsFirstTable ? "a" : "b";
            List<Value> scope = new ArrayList<>();
            for (Column column : tables.get(table)) {
                Value value = new Value(
                        alias + "." + column.name(), Sort.of(column.type().kind()));
                scope.addAll(Collections.nCopies(value.sort().plainColumns.contains(column.name()) ? 3 : 1, value));
            }
            return new From("<" + table + "> " + alias, scope, List.of(new Value(alias + ".id", Sort.WHOLE)));
        }
        Select select;
        String source;
        if (!defined.isEmpty() && chance(50)) {
            select = defined.getLast();
            source = "cte" + defined.size();
        } else {
            select = select(depth - 1, false);
            source = "(" + select.sql() + ")";
            if (clause("with", 40)) {
                defined.add(select);
                definitions.add("cte" + defined.size() + " as " + source);
                source = "cte" + defined.size();
            }
        }
        List<Value> scope = select.columns().stream()
                .map(column -> column.as(alias + "." + column.sql()))
                .toList();
        return new From(source + " " + alias, scope, scope);
    }

    private String where(List<Value> scope, int percent) {
        if (!chance(percent)) {
            return "";
        }
        Supplier<String> condition = () -> construct(Role.SUBQUERY, each -> each.sort() == Sort.BOOLEAN)
                .filter(_ -> chance(22))
                .map(each -> subquery(each, scope))
                .orElseGet(() -> expression(Sort.BOOLEAN, scope, 1 + random.nextInt(2)));
        return " where " + condition.get() + (chance(25) ? pick(List.of(" and ", " or ")) + condition.get() : "");
    }

    private String subquery(Construct construct, List<Value> outer) {
        From inner = relation(0);
        String filter = chance(55) ? link(inner.scope(), outer) : expression(Sort.BOOLEAN, inner.scope(), 1);
        return "("
                + construct.fill(
                        hole -> hole.equals("from")
                                ? "from " + inner.sql() + " where " + filter
                                : hole.startsWith(":")
                                        ? key(Sort.named(hole.substring(1)), inner.scope())
                                                .sql()
                                        : operand(hole, outer, 0),
                        this::pick)
                + ")";
    }

    private Value output(Sort sort, List<Value> scope) {
        List<Value> columns =
                scope.stream().filter(value -> value.sort() == sort).toList();
        if (!columns.isEmpty() && chance(35)) {
            return pick(columns);
        }
        return new Value(expression(sort, scope, 1 + random.nextInt(2)), sort);
    }

    /** A column or an operation on columns: a bare constant in GROUP BY or ORDER BY would mean a position. */
    private Value key(Sort sort, List<Value> scope) {
        if (columns(sort, scope).isEmpty()) {
            Value any = pick(scope);
            return any.settled() ? any : new Value("(" + any.sql() + " is null)", Sort.BOOLEAN);
        }
        String operation = chance(20) ? expression(sort, scope, 1) : "";
        return operation.matches("«.*\\bt\\d+\\..*") ? new Value(operation, sort) : pick(columns(sort, scope));
    }

    private String expression(Sort sort, List<Value> scope, int depth) {
        Optional<Construct> operation = depth == 0
                ? Optional.empty()
                : construct(Role.SCALAR, each -> each.sort() == sort && (chance(10) || findsColumns(each, scope)));
        if (operation.isPresent()) {
            return Query.mark(sort, fill(operation.get(), scope, depth - 1));
        }
        List<Value> columns = columns(sort, scope);
        return columns.isEmpty() || chance(12) ? constant(sort) : pick(columns).sql();
    }

    private static boolean findsColumns(Construct construct, List<Value> scope) {
        return scope.stream()
                .map(Value::sort)
                .distinct()
                .anyMatch(sort -> construct.template().contains("{" + sort + "}"));
    }

    private String fill(Construct construct, List<Value> scope, int depth) {
        return construct.fill(hole -> operand(hole, scope, depth), this::pick);
    }

    private String operand(String hole, List<Value> scope, int depth) {
        if (hole.startsWith("=")) {
            return constant(Sort.named(hole.substring(1)));
        }
        Sort sort = Sort.named(hole);
        return expression(
                sort,
                scope,
                sort == Sort.BOOLEAN && chance(60) ? Math.max(depth, chance(50) ? 1 : 0) : chance(50) ? depth : 0);
    }

    private String constant(Sort sort) {
        String constant = pick(sort.constants);
        return constant.startsWith("-") ? "(" + constant + ")" : constant;
    }

    private static List<Value> columns(Sort sort, List<Value> scope) {
        return scope.stream()
                .filter(value -> value.sort() == sort && value.settled())
                .toList();
    }

    private List<Sort> sorts(int most) {
        return Stream.generate(() -> pick(COMMON_SORTS))
                .limit(1 + random.nextInt(most))
                .toList();
    }

    private Optional<Construct> construct(Role role, Predicate<Construct> fits) {
        List<Construct> fitting = constructs.stream()
                .filter(each -> each.role() == role && fits.test(each))
                .toList();
        return fitting.isEmpty() ? Optional.empty() : Optional.of(pick(fitting));
    }

    private boolean clause(String name, int percent) {
        return chance(percent)
                && construct(Role.CLAUSE, each -> each.template().equals(name)).isPresent();
    }

    private String alias() {
        return "t" + ++aliases;
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
