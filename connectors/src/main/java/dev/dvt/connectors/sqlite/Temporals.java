package dev.dvt.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;

/** The readings of date and time columns. Numbers are never taken for times, because nothing says what they count. */
final class Temporals {
    private Temporals() {}

    /** First the spelling that DVT writes, which can be compared as text, then any other, then the wider types. */
    static List<Reading> readings(DataType type) {
        Kind kind = type.kind();
        List<Reading> readings = new ArrayList<>();
        if (kind != Kind.TIMESTAMP_NS) {
            readings.add(Reading.ordered(
                    type, Readings.IS_TEXT + " AND " + proof(type), decoder(type), value -> literal(kind, value)));
        }
        Stream<Kind> wider = kind == Kind.TIME || kind == Kind.TIMESTAMPTZ
                ? Stream.of(kind)
                : Stream.of(Kind.TIMESTAMP, Kind.TIMESTAMP_NS, Kind.TIMESTAMPTZ);
        Stream.concat(Stream.of(type), wider.map(DataType::of))
                .distinct()
                .forEach(other -> readings.add(Reading.unordered(other, Readings.NO_PROOF, decoder(other))));
        return readings;
    }

    static Optional<String> literal(Kind kind, String value) {
        return Readings.textLiteral(IsoText.format(
                kind, IsoText.parse(DataType.of(kind), value.getBytes(UTF_8)).orElseThrow()));
    }

    /** Adding no days makes SQLite carry a day such as 30 February over, so that it no longer equals its text. */
    private static String proof(DataType type) {
        int digits = type.hasSize() ? type.size() : 6;
        return switch (type.kind()) {
            case DATE -> "length($) = 10 AND date($, '+0 days') = +$";
            case TIME -> timestampProof("('2000-01-01 ' || $)", digits);
            case TIMESTAMPTZ ->
                "substr($, -6) = '" + IsoText.UTC + "' AND " + timestampProof("substr($, 1, length($) - 6)", digits);
            default -> timestampProof("$", digits);
        };
    }

    private static String timestampProof(String text, int digits) {
        return ("datetime(substr(@, 1, 19), '+0 days') = substr(@, 1, 19) AND (length(@) = 19 OR length(@) <= "
                        + (20 + digits) + " AND substr(@, 20) GLOB '.*[1-9]' AND substr(@, 21) NOT GLOB '*[^0-9]*')")
                .replace("@", text);
    }

    private static Reading.Decoder decoder(DataType type) {
        return (cell, vector, row) -> {
            OptionalLong parsed = cell.isText() ? IsoText.parse(type, cell.bytes()) : OptionalLong.empty();
            long value = parsed.orElse(0);
            switch (vector) {
                case DateDayVector dates -> dates.setSafe(row, (int) value);
                case TimeMicroVector times -> times.setSafe(row, value);
                default -> ((TimeStampVector) vector).setSafe(row, value);
            }
            return parsed.isPresent();
        };
    }
}
