package dev.dvt.federation.types;

import dev.dvt.federation.names.Naming;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The type that holds the values of two others. */
public final class CommonType {
    private static final List<Kind> SIGNED =
            List.of(Kind.TINYINT, Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.HUGEINT);
    private static final List<Kind> WALL_CLOCKS = List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_NS);

    private CommonType() {}

    /** Empty if there is none. An exact number beside a float gives DOUBLE, for which see {@link #mayRound}. */
    public static Optional<DataType> of(DataType first, DataType second) {
        if (first.equals(second)) {
            return Optional.of(first);
        }
        if (!first.members().isEmpty() || !second.members().isEmpty()) {
            return first.kind() == second.kind() ? nested(first, second) : Optional.empty();
        }
        if (isExact(first) && isExact(second)) {
            return exact(first, second);
        }
        if (first.kind() == second.kind()) {
            return Optional.of(DataType.of(first.kind()));
        }
        Set<Kind> kinds = EnumSet.of(first.kind(), second.kind());
        if ((isExact(first) || isFloat(first)) && (isExact(second) || isFloat(second))) {
            return Optional.of(DataType.of(Kind.DOUBLE));
        }
        if (WALL_CLOCKS.containsAll(kinds)) {
            return Optional.of(DataType.of(kinds.contains(Kind.TIMESTAMP_NS) ? Kind.TIMESTAMP_NS : Kind.TIMESTAMP));
        }
        return kinds.contains(Kind.TEXT) && !kinds.contains(Kind.BLOB)
                ? Optional.of(DataType.of(Kind.TEXT))
                : Optional.empty();
    }

    /** Whether the cast must be checked value by value. */
    public static boolean mayRound(DataType from, DataType to) {
        return to.contains(Kind.DOUBLE) && !from.equals(to);
    }

    private static Optional<DataType> nested(DataType first, DataType second) {
        Map<String, DataType.Member> members = new LinkedHashMap<>();
        first.members().forEach(member -> members.put(Naming.key(member.name()), member));
        for (DataType.Member member : second.members()) {
            DataType.Member known = members.getOrDefault(Naming.key(member.name()), member);
            Optional<DataType> common = of(known.type(), member.type());
            if (common.isEmpty()) {
                return common;
            }
            members.put(Naming.key(member.name()), new DataType.Member(known.name(), common.get()));
        }
        return Optional.of(new DataType(first.kind(), DataType.UNDECLARED, 0, List.copyOf(members.values())));
    }

    private static Optional<DataType> exact(DataType first, DataType second) {
        if (first.kind().isInteger() && second.kind().isInteger()) {
            int rank = Math.max(signedRank(first.kind()), signedRank(second.kind()));
            return rank < SIGNED.size() ? Optional.of(DataType.of(SIGNED.get(rank))) : Optional.empty();
        }
        int scale = Math.max(first.scale(), second.scale());
        int precision = Math.max(wholeDigits(first), wholeDigits(second)) + scale;
        return precision > DataType.MAX_DECIMAL_DIGITS
                ? Optional.empty()
                : Optional.of(DataType.decimal(precision, scale));
    }

    /** The position of the smallest signed kind that holds every value of an integer kind. */
    private static int signedRank(Kind kind) {
        return switch (kind) {
            case UTINYINT -> 1;
            case USMALLINT -> 2;
            case UINTEGER -> 3;
            case UBIGINT -> 4;
            case UHUGEINT -> 5;
            default -> SIGNED.indexOf(kind);
        };
    }

    private static int wholeDigits(DataType type) {
        return switch (type.kind()) {
            case TINYINT, UTINYINT -> 3;
            case SMALLINT, USMALLINT -> 5;
            case INTEGER, UINTEGER -> 10;
            case BIGINT -> 19;
            case UBIGINT -> 20;
            case HUGEINT, UHUGEINT -> 39;
            default -> type.size() - type.scale();
        };
    }

    private static boolean isExact(DataType type) {
        return type.kind().isInteger() || type.kind() == Kind.DECIMAL;
    }

    private static boolean isFloat(DataType type) {
        return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
    }
}
