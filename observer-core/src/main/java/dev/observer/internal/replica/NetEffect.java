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
    private final Map<Key, NetChange> fresh = new LinkedHashMap<>();
    private final Map<Key, NetChange> waiting = new LinkedHashMap<>();

    void add(Mapping mapping, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        Key origin = null;
        if (before != null) {
            Key key = mapping.key(before);
            NetChange known = get(key);
            origin = known == null ? key : known.origin();
            put(NetChange.gone(key, known == null || known.existed()));
        }
        if (after != null) {
            Key key = mapping.key(after);
            NetChange known = get(key);
            if (known != null && !known.isGone()) {
                throw new CannotApplyException(
                        "two rows of table " + mapping.layout().table() + " had the same key for a moment");
            }
            put(new NetChange(key, mapping.values(after), origin, known != null && known.existed()));
        }
    }

    @Nullable
    NetChange get(Key key) {
        NetChange net = fresh.get(key);
        return net != null ? net : waiting.get(key);
    }

    void put(NetChange net) {
        waiting.remove(net.key());
        fresh.put(net.key(), net);
    }

    void remove(Key key) {
        fresh.remove(key);
        waiting.remove(key);
    }

    List<NetChange> fresh() {
        return List.copyOf(fresh.values());
    }

    /** Takes out the rows to write, or the keys to delete, that have come since the last time. */
    List<NetChange> takeFresh(boolean gone) {
        return take(fresh, gone);
    }

    /** Keeps these for the end of the transaction, unless a later change replaces them. */
    void postpone(List<NetChange> nets) {
        nets.forEach(net -> waiting.put(net.key(), net));
    }

    List<NetChange> takeWaiting(boolean gone) {
        return take(waiting, gone);
    }

    int waiting() {
        return waiting.size();
    }

    private static List<NetChange> take(Map<Key, NetChange> from, boolean gone) {
        List<NetChange> taken =
                from.values().stream().filter(net -> net.isGone() == gone).toList();
        from.values().removeIf(net -> net.isGone() == gone);
        return taken;
    }
}
