package dev.dvt.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table as SHOW CREATE TABLE prints it, which is the only complete account of its indexes and column attributes.
 *
 * @param items the columns, indexes and constraints between the brackets
 */
record Definition(List<String> items, boolean partitioned) {
    private static final String NAME = "`(?:[^`]++|``)*+`";
    private static final String STRING = "'(?:[^'\\\\]++|\\\\.|'')*+'";
    private static final Pattern TOKEN = Pattern.compile(NAME + "|" + STRING + "|[(),]", Pattern.DOTALL);
    private static final Pattern INDEX = Pattern.compile("(?:PRIMARY |UNIQUE |FULLTEXT |SPATIAL |VECTOR )?KEY ");
    private static final Pattern CHECK = Pattern.compile("CONSTRAINT " + NAME + " (?=CHECK )");
    /** Finds a column's comment, or the check that a comment must precede, outside any quotes. */
    private static final Pattern COMMENT_PLACE =
            Pattern.compile(NAME + "|" + STRING + "| COMMENT " + STRING + "|(?= CHECK \\()|\\z", Pattern.DOTALL);

    private static final Pattern OTHER_CHARACTER_SET =
            Pattern.compile(" CHARACTER SET (?!utf8mb4)\\w+(?: COLLATE \\w+)?");

    static Definition of(Session session, TableName table) throws SQLException {
        String sql = session.query("SHOW CREATE TABLE " + table.sql(), row -> row.getString(2))
                .getFirst();
        List<String> items = new ArrayList<>();
        Matcher token = TOKEN.matcher(sql);
        int depth = 0;
        int start = 0;
        while ((depth > 0 || items.isEmpty()) && token.find()) {
            char mark = sql.charAt(token.start());
            if (depth == 1 && (mark == ',' || mark == ')')) {
                items.add(sql.substring(start, token.start()).strip());
                start = token.end();
            } else if (depth == 0) {
                start = token.end();
            }
            depth += mark == '(' ? 1 : mark == ')' ? -1 : 0;
        }
        return new Definition(
                items, TOKEN.matcher(sql.substring(start)).replaceAll("").contains("PARTITION BY"));
    }

    boolean hasChecks() {
        return items.stream().anyMatch(item -> CHECK.matcher(item).lookingAt());
    }

    /** Clauses of ALTER TABLE that give another table's columns the defaults, comments and NOT NULL of these. */
    List<String> columnClauses(List<Catalog.Field> kept, Definition other) {
        List<String> clauses = new ArrayList<>();
        for (Catalog.Field field : kept) {
            String prefix = TableName.quote(field.name()) + " ";
            String item = column(field.name());
            if (!other.items.contains(item)) {
                clauses.add("MODIFY " + prefix
                        + OTHER_CHARACTER_SET
                                .matcher(item.substring(prefix.length()))
                                .replaceFirst(""));
            }
        }
        return clauses;
    }

    /** The clause of ALTER TABLE that gives a column this comment, unless it has it. It must restate the whole column. */
    Optional<String> commentClause(String column, String literal) {
        String item = column(column);
        MatchResult place = COMMENT_PLACE
                .matcher(item)
                .results()
                .filter(found -> found.group().isEmpty() || found.group().startsWith(" "))
                .findFirst()
                .orElseThrow();
        String commented = item.substring(0, place.start()) + " COMMENT " + literal + item.substring(place.end());
        return commented.equals(item) ? Optional.empty() : Optional.of("MODIFY " + commented);
    }

    private String column(String name) {
        return items.stream()
                .filter(item -> item.startsWith(TableName.quote(name) + " "))
                .findFirst()
                .orElseThrow();
    }

    /** Clauses of ALTER TABLE that add the indexes and checks which use only these columns. */
    List<String> indexClauses(List<String> columns) {
        Set<String> present = columns.stream()
                .map(column -> TableName.quote(column).toLowerCase(Locale.ROOT))
                .collect(toSet());
        return items.stream()
                .filter(item ->
                        INDEX.matcher(item).lookingAt() || CHECK.matcher(item).lookingAt())
                .filter(item -> present.containsAll(usedColumns(item)))
                // On MySQL no two tables of a schema can have checks of one name.
                .map(item -> "ADD "
                        + (item.startsWith("CONSTRAINT") ? CHECK.matcher(item).replaceFirst("") : item))
                .toList();
    }

    private static List<String> usedColumns(String item) {
        List<String> used = new ArrayList<>();
        int depth = 0;
        for (Matcher token = TOKEN.matcher(item); token.find(); ) {
            char mark = item.charAt(token.start());
            depth += mark == '(' ? 1 : mark == ')' ? -1 : 0;
            if (depth > 0 && mark == '`') {
                used.add(token.group().toLowerCase(Locale.ROOT));
            }
        }
        return used;
    }
}
