package dev.dvt.connectors.delta;

import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.Values;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.Kind;
import io.delta.kernel.expressions.And;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Or;
import io.delta.kernel.expressions.Predicate;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/** Turns a filter into one by which Kernel skips files. What is left out only makes it skip fewer. */
record Skipping(List<Field> fields, List<Field> partitions) {
    /** Kernel reads dates through the Julian calendar, which shifts some of those before this year. */
    private static final int FIRST_SAFE_YEAR = 1583;

    /** Kernel evaluates a predicate by recursion. */
    private static final int MAX_PARTS = 100;

    Optional<Predicate> predicate(Filter filter) {
        return switch (filter) {
            case Filter.All all ->
                all.parts().stream()
                        .flatMap(part -> predicate(part).stream())
                        .limit(MAX_PARTS)
                        .reduce(And::new);
            case Filter.Any any ->
                either(any.parts().stream().map(this::predicate).toList());
            case Filter.Sql _ -> Optional.empty();
            case Filter.Term term -> Field.find(fields, term.column()).flatMap(field -> term(field, term));
        };
    }

    private static Optional<Predicate> either(List<Optional<Predicate>> parts) {
        return parts.size() <= MAX_PARTS && parts.stream().allMatch(Optional::isPresent)
                ? parts.stream().map(Optional::orElseThrow).reduce(Or::new)
                : Optional.empty();
    }

    private Optional<Predicate> term(Field field, Filter.Term term) {
        Column column = new Column(field.name());
        return Values.parse(field.type(), term).flatMap(values -> switch (term.operator()) {
            case NOT_EQUAL, NOT_IN, IS_NOT_NULL -> Optional.empty();
            // Kernel does not take a partition's empty text for NULL.
            case IS_NULL ->
                partitions.contains(field) ? Optional.empty() : Optional.of(new Predicate("IS_NULL", column));
            default ->
                either(values.stream()
                        .map(value -> literal(field, value)
                                .map(literal -> new Predicate(
                                        term.operator().isLookup()
                                                ? "="
                                                : term.operator().sql(),
                                        column,
                                        literal)))
                        .toList());
        });
    }

    /** Some writers round a decimal's bounds to doubles, and Kernel reads a partition's timestamp in the machine's zone. */
    private Optional<Literal> literal(Field field, Object value) {
        return Optional.ofNullable(
                switch (value) {
                    case Integer number when field.type().kind() == Kind.TINYINT -> Literal.ofByte(number.byteValue());
                    case Integer number
                    when field.type().kind() == Kind.SMALLINT -> Literal.ofShort(number.shortValue());
                    case Integer number -> Literal.ofInt(number);
                    case Long number -> Literal.ofLong(number);
                    case String text -> Literal.ofString(text);
                    case Boolean flag when partitions.contains(field) -> Literal.ofBoolean(flag);
                    case LocalDate date
                    when date.getYear() >= FIRST_SAFE_YEAR -> Literal.ofDate((int) date.toEpochDay());
                    case LocalDateTime time
                    when !partitions.contains(field) ->
                        field.type().kind() == Kind.TIMESTAMP
                                ? Literal.ofTimestampNtz(Values.micros(time))
                                : Literal.ofTimestamp(Values.micros(time));
                    default -> null;
                });
    }
}
