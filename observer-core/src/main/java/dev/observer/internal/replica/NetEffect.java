package dev.observer.internal.replica;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collapses one table's changes to their net effect. Replaying them one by one would let the target's own cascades
 * remove rows that the source has kept, and would depend on the order in which each database shows its cascades.
 */
final class NetEffect {
    private final Map<RowKey, NetChange> fresh = new LinkedHashMap<>();
    private final Map<RowKey, NetChange> waiting = new LinkedHashMap<>();

    /** Tells what the change has made of each key. */
    void add(Mapping mapping, Entry.Change change, LogPosition position, Consumer<NetChange> outcome)
            throws SQLException {
        RowKey origin = null;
        if (change.before() != null) {
            RowKey key = mapping.key(change.before());
            NetChange known = get(key);
            origin = known == null ? key : known.origin();
            outcome.accept(put(NetChange.gone(key, known == null || known.existed(), position)));
        }
        if (change.after() != null) {
            RowKey key = mapping.key(change.after());
            NetChange known = get(key);
            if (known != null && !known.isGone()) {
                TableName table = mapping.layout().table();
                throw new CannotApplyException("two rows of table " + table + " had the same key for a moment", table);
            }
            outcome.accept(put(new NetChange(
                    key, mapping.values(change.after()), origin, known != null && known.existed(), position)));
        }
    }

    @Nullable
    NetChange get(RowKey key) {
        NetChange net = fresh.get(key);
        return net != null ? net : waiting.get(key);
    }

    NetChange put(NetChange net) {
        waiting.remove(net.key());
        fresh.put(net.key(), net);
        return net;
    }

    void remove(RowKey key) {
        fresh.remove(key);
        waiting.remove(key);
    }

    /** The rows that have come from another key to one that was free. */
    List<NetChange> moved() {
        return fresh.values().stream()
                .filter(net -> net.origin() != null && !net.existed())
                .toList();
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

    private static List<NetChange> take(Map<RowKey, NetChange> from, boolean gone) {
        List<NetChange> taken = new ArrayList<>();
        for (NetChange net : from.values()) {
            if (net.isGone() == gone) {
                taken.add(net);
            }
        }
        if (taken.size() == from.size()) {
            from.clear();
        } else {
            taken.forEach(net -> from.remove(net.key()));
        }
        return taken;
    }
}
