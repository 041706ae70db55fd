package dev.dvt.project;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names in the Jinja of a text, found from its tokens.
 *
 * @param locals those that the text binds itself
 * @param filters its filters and tests
 */
record JinjaNames(List<Use> uses, Set<String> locals, Set<String> filters) {
    /**
     * A name that is read.
     *
     * @param member what follows it after a dot, or empty
     * @param literal the first argument of its call, or of its member's, if that is just a string; else empty
     */
    record Use(String name, String member, String literal) {}

    private static final Pattern OPENING = Pattern.compile("\\{[{%#]");
    private static final Pattern RAW =
            Pattern.compile("\\{%[-+]?\\s*raw\\s*[-+]?%}.*?endraw\\s*[-+]?%}", Pattern.DOTALL);
    private static final Pattern TOKEN = Pattern.compile(
            "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\p{L}\\p{N}_]+|%}|[=!<>]=|\\S", Pattern.DOTALL);

    static JinjaNames of(String text) {
        JinjaNames names = new JinjaNames(new ArrayList<>(), new HashSet<>(), new HashSet<>());
        Matcher opening = OPENING.matcher(text);
        int position = 0;
        while (opening.find(position)) {
            Matcher raw = RAW.matcher(text).region(opening.start(), text.length());
            if (opening.group().equals("{#")) {
                int end = text.indexOf("#}", opening.end());
                position = end < 0 ? text.length() : end + 2;
            } else {
                position = raw.lookingAt() ? raw.end() : names.readTag(text, opening.end());
            }
        }
        return names;
    }

    /** Returns where the tag ends. */
    private int readTag(String text, int start) {
        List<String> tokens = new ArrayList<>();
        Matcher token = TOKEN.matcher(text).region(start, text.length());
        int end = text.length();
        int depth = 0;
        while (token.find()) {
            depth += token.group().equals("{") ? 1 : token.group().equals("}") ? -1 : 0;
            if (depth < 0 || token.group().equals("%}")) {
                end = token.end();
                break;
            }
            if (!tokens.isEmpty() || !token.group().matches("[-+]")) {
                tokens.add(token.group());
            }
        }
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.get(index).matches("[\\p{L}_].*")) {
                readName(tokens, index);
            } else if (at(tokens, index - 2).equals("map")) {
                filters.add(literal(tokens, index - 1));
            }
        }
        return end;
    }

    private void readName(List<String> tokens, int index) {
        String name = tokens.get(index);
        String before = at(tokens, index - 1);
        if (before.equals(".")) {
            return;
        }
        if (before.matches("\\||is|filter")
                || (before.equals("not") && at(tokens, index - 2).equals("is"))) {
            filters.add(name);
        } else if (isBound(tokens, index)) {
            locals.add(name);
        } else if (!at(tokens, index + 1).equals("=")) {
            boolean hasMember = at(tokens, index + 1).equals(".");
            uses.add(new Use(
                    name, hasMember ? at(tokens, index + 2) : "", literal(tokens, index + (hasMember ? 3 : 1))));
        }
    }

    private static boolean isBound(List<String> tokens, int index) {
        List<String> earlier = tokens.subList(0, index);
        return index > 0
                && switch (tokens.getFirst()) {
                    case "set" -> !earlier.contains("=") && !earlier.contains("|");
                    case "for" -> !earlier.contains("in");
                    case "with" -> at(tokens, index + 1).equals("=");
                    case "macro", "test" -> index == 1 || isParameter(tokens, index);
                    case "call" -> at(tokens, 1).equals("(") && !earlier.contains(")") && isParameter(tokens, index);
                    default -> false;
                };
    }

    private static boolean isParameter(List<String> tokens, int index) {
        int depth = 0;
        for (String token : tokens.subList(0, index)) {
            depth += token.matches("[(\\[{]") ? 1 : token.matches("[)\\]}]") ? -1 : 0;
        }
        return depth == 1 && at(tokens, index - 1).matches("[(,]");
    }

    private static String literal(List<String> tokens, int open) {
        int index = at(tokens, open + 2).equals("=") && at(tokens, open + 1).equals("macro_name") ? open + 3 : open + 1;
        String argument = at(tokens, index);
        boolean isLiteral = at(tokens, open).equals("(")
                && argument.matches("['\"][^\\\\]+['\"]")
                && at(tokens, index + 1).matches("[,)]");
        return isLiteral ? argument.substring(1, argument.length() - 1) : "";
    }

    private static String at(List<String> tokens, int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : "";
    }
}
