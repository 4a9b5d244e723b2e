package dev.observer.internal.replica;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collapses one table's changes to their net effect. Replaying them one by one would let the target's own cascades
 * remove rows that the source has kept, and would depend on the order in which each database shows its cascades.
 */
final class NetEffect {
    private final Map<Key, Net> fresh = new LinkedHashMap<>();
    private final Map<Key, Net> waiting = new LinkedHashMap<>();

    void add(Mapping mapping, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        Key origin = null;
        if (before != null) {
            Key key = mapping.key(before);
            Net known = get(key);
            origin = known == null ? key : known.origin();
            put(Net.gone(key, known == null || known.existed()));
        }
        if (after != null) {
            Key key = mapping.key(after);
            Net known = get(key);
            if (known != null && !known.isGone()) {
                throw new Unfit("two rows of table " + mapping.layout().table() + " had the same key for a moment");
            }
            put(new Net(key, mapping.values(after), origin, known != null && known.existed()));
        }
    }

    @Nullable
    Net get(Key key) {
        Net net = fresh.get(key);
        return net != null ? net : waiting.get(key);
    }

    void put(Net net) {
        waiting.remove(net.key());
        fresh.put(net.key(), net);
    }

    void remove(Key key) {
        fresh.remove(key);
        waiting.remove(key);
    }

    List<Net> fresh() {
        return List.copyOf(fresh.values());
    }

    /** Takes out the rows to write, or the keys to delete, that have come since the last time. */
    List<Net> takeFresh(boolean gone) {
        return take(fresh, gone);
    }

    /** Keeps these for the end of the transaction, unless a later change replaces them. */
    void postpone(List<Net> nets) {
        nets.forEach(net -> waiting.put(net.key(), net));
    }

    List<Net> takeWaiting(boolean gone) {
        return take(waiting, gone);
    }

    int waiting() {
        return waiting.size();
    }

    private static List<Net> take(Map<Key, Net> from, boolean gone) {
        List<Net> taken =
                from.values().stream().filter(net -> net.isGone() == gone).toList();
        from.values().removeIf(net -> net.isGone() == gone);
        return taken;
    }
}
