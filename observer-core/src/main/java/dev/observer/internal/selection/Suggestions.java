package dev.observer.internal.selection;

import dev.observer.internal.sql.SqlText;
import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds the name that a user probably meant. */
public final class Suggestions {

    private Suggestions() {}

    /** A sentence that starts with a space and offers the nearest candidate, or nothing if there is none. */
    public static String didYouMean(String written, Collection<String> candidates) {
        return candidates.stream()
                .min(Comparator.comparingInt(
                                (String candidate) -> distance(SqlText.fold(written), SqlText.fold(candidate)))
                        .thenComparing(Comparator.naturalOrder()))
                .map(nearest -> " Did you mean \"" + nearest + "\"?")
                .orElse("");
    }

    /** How many characters must be inserted, removed or replaced. */
    public static int distance(String from, String to) {
        int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = costs[0]++;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replaced, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return costs[to.length()];
    }
}
