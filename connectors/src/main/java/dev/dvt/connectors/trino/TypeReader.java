package dev.dvt.connectors.trino;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a type as Trino prints it, or as a user writes it. */
final class TypeReader {
    private static final String HEAD = "(interval day to second|interval year to month|double precision|[a-z]\\w*+)"
            + "\\s*+(?:\\(\\s*(\\d{1,10})\\s*(?:,\\s*(\\d{1,2})\\s*)?\\))?+(\\s*with time zone)?+\\s*+(?=[(,)]|$)";
    private static final Pattern TYPE = Pattern.compile("(?i)\\s*" + HEAD);

    /** Some servers print a field's name without quotes, whatever it holds. */
    private static final Pattern FIELD =
            Pattern.compile("(?i)\\s*+(?:\"((?:[^\"]|\"\")*+)\"\\s*|(?!" + HEAD + ")([^,()]+?) )(?=" + HEAD + ")");

    private static final Pattern OPEN = Pattern.compile("\\(");
    private static final Pattern COMMA = Pattern.compile("\\s*,");
    private static final Pattern CLOSE = Pattern.compile("\\s*\\)\\s*");
    private static final Map<String, String> ALIASES = Map.of("int", "integer", "double precision", "double");

    private final String text;
    private int position;

    private TypeReader(String text) {
        this.text = text;
    }

    /** Empty unless the whole text has the form of one type. */
    static Optional<TrinoType> read(String text) {
        TypeReader reader = new TypeReader(text);
        return Optional.ofNullable(reader.type()).filter(_ -> reader.position == text.length());
    }

    private @Nullable TrinoType type() {
        Matcher head = take(TYPE);
        if (head == null) {
            return null;
        }
        String written = head.group(1).toLowerCase(Locale.ROOT);
        String name = ALIASES.getOrDefault(written, written) + (head.group(4) == null ? "" : TrinoType.ZONED);
        if (!Set.of("array", "map", "row").contains(name)) {
            List<Integer> numbers = Stream.of(head.group(2), head.group(3))
                    .filter(Objects::nonNull)
                    .map(digits -> (int) Math.min(Long.parseLong(digits), Integer.MAX_VALUE))
                    .toList();
            return new TrinoType(name, numbers, List.of());
        }
        List<TrinoType.Member> members = new ArrayList<>();
        while (take(members.isEmpty() ? OPEN : COMMA) != null) {
            String field = name.equals("row") ? fieldName() : "";
            TrinoType member = type();
            if (member == null) {
                return null;
            }
            members.add(new TrinoType.Member(field, member));
        }
        boolean complete = name.equals("row") ? !members.isEmpty() : members.size() == (name.equals("map") ? 2 : 1);
        return complete && take(CLOSE) != null ? new TrinoType(name, List.of(), members) : null;
    }

    private String fieldName() {
        Matcher field = take(FIELD);
        if (field == null) {
            return "";
        }
        return field.group(1) == null ? field.group(6) : field.group(1).replace("\"\"", "\"");
    }

    private @Nullable Matcher take(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(position, text.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        position = matcher.end();
        return matcher;
    }
}
