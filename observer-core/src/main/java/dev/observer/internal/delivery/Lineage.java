package dev.observer.internal.delivery;

import dev.observer.internal.entry.Contexts;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The calls of durable listeners that have led to a change. It is stored as one value of the change's context, which
 * listeners are not shown.
 *
 * @param began when the first of them was made, in epoch milliseconds
 * @param rounds how many each consumer has made
 */
public record Lineage(long began, Map<String, Integer> rounds) {

    private static final Pattern BEGAN = Pattern.compile("\\d{1,18}");
    private static final Pattern ROUNDS = Pattern.compile(" (\\S+)=(\\d{1,9})");
    private static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    public static Optional<Lineage> in(Map<String, String> context) {
        String text = context.get(Contexts.LINEAGE);
        Matcher began = text == null ? null : BEGAN.matcher(text);
        if (began == null || !began.lookingAt()) {
            return Optional.empty();
        }
        Map<String, Integer> rounds = new HashMap<>();
        ROUNDS.matcher(text).results().forEach(each -> rounds.put(each.group(1), Integer.valueOf(each.group(2))));
        return Optional.of(new Lineage(Long.parseLong(began.group()), rounds));
    }

    public int rounds(String consumer) {
        return rounds.getOrDefault(consumer, 0);
    }

    public Lineage through(String consumer) {
        Map<String, Integer> more = new HashMap<>(rounds);
        more.merge(consumer, 1, Integer::sum);
        return new Lineage(began, more);
    }

    /** Gives it to what this thread writes from now on. Null ends that. */
    public static void attach(@Nullable Lineage lineage) {
        if (lineage == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(lineage.rounds.entrySet().stream()
                    .map(each -> each.getKey() + "=" + each.getValue())
                    .collect(Collectors.joining(" ", lineage.began + " ", "")));
        }
    }

    /** The context, with this thread's lineage if it has one. */
    public static Map<String, String> addedTo(Map<String, String> context) {
        String current = CURRENT.get();
        if (current == null) {
            return context;
        }
        Map<String, String> all = new HashMap<>(context);
        all.put(Contexts.LINEAGE, current);
        return Map.copyOf(all);
    }
}
