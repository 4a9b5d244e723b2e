package dev.observer.internal.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Bounds what the contexts of changes cost: one context goes with every row of a write, however many those are. */
public final class Contexts {
    /** The key of the writer's trace, which is Observer's own value. */
    public static final String TRACE = "observer.trace";

    /** The key of the listeners' calls that have led to the change, which is Observer's own too. */
    public static final String LINEAGE = "observer.lineage";

    private static final Set<String> OWN = Set.of(TRACE, LINEAGE);

    /** The limit that {@link dev.observer.ChangeContext} states. */
    private static final int MOST_BYTES = 16 << 10;

    /** Up to this size on the heap, a copy costs less than looking for an equal one. */
    private static final long SMALL = 1024;

    private static final Map<Map<String, String>, WeakReference<Map<String, String>>> HELD = new WeakHashMap<>();

    private Contexts() {}

    /** Refuses a write whose context is too large. Only here are the providers' values known too. */
    public static void requireWithinLimit(Map<String, String> context) {
        if (!isLarge(context)) {
            return;
        }
        long bytes = 0;
        for (Map.Entry<String, String> pair : context.entrySet()) {
            if (!OWN.contains(pair.getKey())) {
                bytes += (long) pair.getKey().getBytes(UTF_8).length
                        + pair.getValue().getBytes(UTF_8).length;
            }
        }
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("The statement was not run: with the values of the ChangeContextProvider"
                    + " beans, its ChangeContext has " + bytes + " bytes, and the limit is 16 KB."
                    + " Store a large value in a table, and attach its id.");
        }
    }

    /** What listeners are shown. */
    public static Map<String, String> withoutOwnValues(Map<String, String> context) {
        if (!context.containsKey(TRACE) && !context.containsKey(LINEAGE)) {
            return context;
        }
        Map<String, String> rest = new HashMap<>(context);
        rest.keySet().removeAll(OWN);
        return shared(rest);
    }

    static boolean isLarge(Map<String, String> context) {
        return HeapSize.of(context) > SMALL;
    }

    /** An immutable context that equals this one. While a large one is in use, that same one is given out. */
    public static Map<String, String> shared(Map<String, String> context) {
        Map<String, String> copy = Map.copyOf(context);
        if (!isLarge(copy)) {
            return copy;
        }
        synchronized (HELD) {
            WeakReference<Map<String, String>> known = HELD.get(copy);
            Map<String, String> held = known == null ? null : known.get();
            if (held != null) {
                return held;
            }
            HELD.put(copy, new WeakReference<>(copy));
            return copy;
        }
    }
}
