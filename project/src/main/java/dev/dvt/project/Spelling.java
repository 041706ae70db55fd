package dev.dvt.project;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the word that a user meant to type. */
final class Spelling {
    /** Up to this length one slip is a near miss; in longer words two are. */
    private static final int SHORT_WORD = 10;

    private Spelling() {}

    /** The known word that this one narrowly misses; empty if it is itself known, or like none. */
    static Optional<String> nearMiss(String word, Collection<String> known) {
        if (known.contains(word)) {
            return Optional.empty();
        }
        String lower = word.toLowerCase(Locale.ROOT);
        return known.stream()
                .filter(candidate -> Math.abs(candidate.length() - lower.length()) <= 2)
                .filter(candidate -> distance(lower, candidate) <= (candidate.length() <= SHORT_WORD ? 1 : 2))
                .min(Comparator.comparingInt(candidate -> distance(lower, candidate)));
    }

    /** A hint that names the word meant, or else all that are known. */
    static String suggest(String word, Collection<String> known) {
        return nearMiss(word, known).map(meant -> "write " + meant).orElse("use one of " + String.join(", ", known));
    }

    /** Counts insertions, deletions, substitutions and swaps of neighbours. */
    private static int distance(String first, String second) {
        int[][] cost = new int[first.length() + 1][second.length() + 1];
        for (int i = 0; i <= first.length(); i++) {
            for (int j = 0; j <= second.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int substitution = cost[i - 1][j - 1] + (first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(substitution, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && first.charAt(i - 1) == second.charAt(j - 2)
                        && first.charAt(i - 2) == second.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[first.length()][second.length()];
    }
}
