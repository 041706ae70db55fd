package dev.dvt.federation.diff;

import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The columns of two relations, matched by name: as spelled, and failing that in any case.
 *
 * @param shared in the order of the first relation
 */
public record ColumnPairs(List<Pair> shared, List<Column> onlyInFirst, List<Column> onlyInSecond) {
    /** The positions are those in the two relations. */
    public record Pair(Column first, int firstPosition, Column second, int secondPosition) {
        public String name() {
            return first.name();
        }

        /** A width, or an engine's own word for the type, makes no difference. */
        public boolean differsInType() {
            return first.type().kind() != second.type().kind()
                    || !first.type().sql().equals(second.type().sql());
        }
    }

    public static ColumnPairs of(List<Column> first, List<Column> second, List<String> ignored) {
        for (String name : ignored) {
            if (Stream.concat(first.stream(), second.stream())
                    .noneMatch(column -> column.name().equalsIgnoreCase(name))) {
                throw new DvtException(
                        ErrorCode.USAGE,
                        "Cannot ignore a column that neither relation has: " + name,
                        "check its spelling");
            }
        }
        Predicate<Column> wanted = column -> ignored.stream().noneMatch(column.name()::equalsIgnoreCase);
        List<Column> unmatched = new ArrayList<>(second.stream().filter(wanted).toList());
        Set<String> firstNames = first.stream().map(Column::name).collect(toSet());
        List<Pair> shared = new ArrayList<>();
        List<Column> onlyInFirst = new ArrayList<>();
        for (Column column : first.stream().filter(wanted).toList()) {
            Optional<Column> match = unmatched.stream()
                    .filter(other -> other.name().equals(column.name()))
                    .findFirst()
                    .or(() -> unmatched.stream()
                            .filter(other ->
                                    other.name().equalsIgnoreCase(column.name()) && !firstNames.contains(other.name()))
                            .findFirst());
            if (match.isPresent()) {
                unmatched.remove(match.get());
                shared.add(new Pair(column, first.indexOf(column), match.get(), second.indexOf(match.get())));
            } else {
                onlyInFirst.add(column);
            }
        }
        return new ColumnPairs(shared, onlyInFirst, unmatched);
    }

    public Optional<Pair> find(String name) {
        return shared.stream()
                .filter(pair -> pair.name().equals(name))
                .findFirst()
                .or(() -> shared.stream()
                        .filter(pair -> pair.name().equalsIgnoreCase(name))
                        .findFirst());
    }
}
