package dev.dvt.federation.types;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the type names that DuckDB's DESCRIBE prints. */
final class TypeParser {
    private static final Pattern WORDS = Pattern.compile("\"NULL\"|[A-Za-z_0-9]+( WITH TIME ZONE)?");
    private static final Pattern MEMBER_NAME =
            Pattern.compile("\"((?:[^\"]|\"\")*+)\" |([^ ,()\"]+) (?!WITH TIME ZONE)");
    private static final Pattern DECIMAL_SIZE = Pattern.compile("\\((\\d+), ?(\\d+)\\)");
    private static final Pattern LIST_SUFFIX = Pattern.compile("\\[\\d*]");
    private static final Pattern COLLATION = Pattern.compile(" COLLATE [^ ,()\\[]+");

    private final String text;
    private int position;

    TypeParser(String text) {
        this.text = text;
    }

    DataType type() {
        DataType type = base(requireNonNull(take(WORDS), text).group().toUpperCase(Locale.ROOT));
        take(COLLATION);
        while (take(LIST_SUFFIX) != null) {
            type = DataType.list(type);
        }
        return type;
    }

    private DataType base(String name) {
        return switch (name) {
            case "DECIMAL" -> {
                Matcher size = requireNonNull(take(DECIMAL_SIZE), text);
                yield DataType.decimal(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)));
            }
            case "STRUCT", "TUPLE" -> new DataType(Kind.STRUCT, DataType.UNDECLARED, 0, members());
            case "MAP" -> new DataType(Kind.MAP, DataType.UNDECLARED, 0, members());
            case "TIME WITH TIME ZONE" -> DataType.of(Kind.TIMETZ);
            case "TIMESTAMP WITH TIME ZONE" -> DataType.of(Kind.TIMESTAMPTZ);
            case "TIMESTAMP_S" -> DataType.sized(Kind.TIMESTAMP, 0);
            case "TIMESTAMP_MS" -> DataType.sized(Kind.TIMESTAMP, 3);
            case "BIGNUM" -> DataType.of(Kind.WIDE_DECIMAL);
            case "\"NULL\"", "NULL" -> DataType.of(Kind.INTEGER);
            default -> {
                skipArguments();
                yield DataType.of(Arrays.stream(Kind.values())
                        .filter(kind -> kind.name().equals(name))
                        .findFirst()
                        .orElse(Kind.TEXT));
            }
        };
    }

    private List<DataType.Member> members() {
        List<DataType.Member> members = new ArrayList<>();
        while (position < text.length() && text.charAt(position) != ')') {
            position += members.isEmpty() ? "(".length() : ", ".length();
            Matcher name = take(MEMBER_NAME);
            String spelled = name == null
                    ? "v" + (members.size() + 1)
                    : name.group(1) == null ? name.group(2) : name.group(1).replace("\"\"", "\"");
            members.add(new DataType.Member(spelled, type()));
        }
        position++;
        return members;
    }

    private void skipArguments() {
        if (!text.startsWith("(", position)) {
            return;
        }
        int depth = 0;
        char quote = 0;
        do {
            char next = text.charAt(position++);
            if (quote != 0) {
                quote = next == quote ? 0 : quote;
            } else if (next == '\'' || next == '"') {
                quote = next;
            } else if (next == '(' || next == ')') {
                depth += next == '(' ? 1 : -1;
            }
        } while (depth > 0);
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
