package dev.dvt.connectors.differential;

import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Locale;

/** The families of types within which the generator may put one expression for another. */
@SuppressWarnings("ImmutableEnumChecker") // Its lists are unmodifiable.
enum Sort {
    WHOLE("1", "k", "small", "2", "0", "1", "3", "-1", "7", "100", "32767", "-2147483648", "9007199254740993"),
    DECIMAL("1", "price", "rate", "1.50", "0.5", "-2.5", "0.005", "0.0", "99.99", "2.0"),
    DOUBLE("1", "share", "share", "0.5e0", "0.1e0", "2e0", "-2.5e0", "0e0", "1e308", "'nan'::double"),
    TEXT("x", "label", "code", "'a'", "'A'", "'a '", "''", "'é'", "'b'", "'ss'", "'it''s'", "'a\\b'", "'😀'", "'?'"),
    DATE(
            "2000-01-01",
            "day",
            "due",
            "date '2024-02-29'",
            "date '1970-01-01'",
            "date '2023-12-31'",
            "date '1582-10-10'"),
    TIMESTAMP(
            "2000-01-01",
            "stamp",
            "stamp",
            "timestamp '2024-02-29 00:00:00'",
            "timestamp '2024-03-10 02:30:00'",
            "timestamp '1969-12-31 23:59:59.999999'"),
    MOMENT(
            "2000-01-01",
            "moment",
            "moment",
            "timestamptz '2024-03-01 00:00:00+00'",
            "timestamptz '2024-02-29 19:00:00-05'",
            "timestamptz '2024-11-03 06:30:00+00'"),
    BOOLEAN("true", "k", "small", "true", "false"),
    UUID(
            "00000000-0000-4000-8000-000000000001",
            "token",
            "token",
            "'8a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'",
            "'0a1b2c3d-4e5f-1071-8293-a4b5c6d7e8f9'");

    /** The text of some value, to stand in for one that cannot be computed. */
    final String filler;

    /** Two ordinary columns of the tables; for a boolean, two to compare with a number. */
    final List<String> plainColumns;

    final List<String> constants;

    Sort(String filler, String firstColumn, String secondColumn, String... constants) {
        this.filler = filler;
        plainColumns = List.of(firstColumn, secondColumn);
        this.constants = List.of(constants);
    }

    static Sort named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    static Sort of(Kind kind) {
        return switch (kind) {
            case DECIMAL, WIDE_DECIMAL -> DECIMAL;
            case FLOAT, DOUBLE -> DOUBLE;
            case TIMESTAMPTZ -> MOMENT;
            default -> kind.isInteger() ? WHOLE : valueOf(kind.name());
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
