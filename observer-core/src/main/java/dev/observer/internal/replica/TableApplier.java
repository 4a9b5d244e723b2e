package dev.observer.internal.replica;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one table's net effect, in whatever order the target's constraints allow. */
final class TableApplier {
    private final Target target;
    private final TableWriter writer;
    private final NetEffect effect = new NetEffect();
    private final boolean resyncing;
    /** Waiting keys whose rows have given up their unique values. */
    private final Set<Key> vacated = new HashSet<>();

    /** While resyncing every row is written and then counted, so steps that could harm other rows are allowed. */
    TableApplier(Target target, TableWriter writer, boolean resyncing) {
        this.target = target;
        this.writer = writer;
        this.resyncing = resyncing;
    }

    TableWriter writer() {
        return writer;
    }

    NetEffect effect() {
        return effect;
    }

    /** Writes what has come. Deleting from a referenced table waits until its children have found other parents. */
    void flush() throws SQLException {
        moveKeys();
        List<NetChange> gone = effect.takeFresh(true);
        effect.postpone(writer.isReferenced() ? gone : delete(gone));
        List<NetChange> stuck = put(effect.takeFresh(false));
        if (!stuck.isEmpty()) {
            makeWay(stuck);
        }
    }

    // As an update, so that the row keeps the columns and the children that only the target has.
    private void moveKeys() throws SQLException {
        for (NetChange net : effect.fresh()) {
            Key origin = net.origin();
            NetChange left = origin == null || net.existed() ? null : effect.get(origin);
            if (origin == null || net.existed()) {
                continue;
            }
            if (writer.has(net.key())) {
                invalidate(!writer.keyFollowsParent() || writer.has(origin), "a row took a key that another still had");
                dropIfGone(left);
            } else if (left != null && left.isGone() && writer.move(origin, net.key())) {
                dropIfGone(left);
            }
            effect.put(net.inPlace());
        }
    }

    private void dropIfGone(@Nullable NetChange left) {
        if (left != null && left.isGone()) {
            effect.remove(left.key());
        }
    }

    private void makeWay(List<NetChange> refused) throws SQLException {
        List<NetChange> gone = effect.takeWaiting(true);
        effect.postpone(gone);
        invalidate(writer.vacatingCascades(), "rows swapped values that other rows refer to");
        for (NetChange net : gone) {
            if (vacated.add(net.key())) {
                writer.vacate(net.key());
            }
        }
        for (NetChange net : refused) {
            writer.vacate(net.key());
        }
        List<NetChange> stuck = put(refused);
        List<NetChange> stubborn =
                put(stuck.stream().map(writer::withoutParents).toList());
        if (!stubborn.isEmpty() && (resyncing || !writer.isReferenced())) {
            effect.postpone(delete(effect.takeWaiting(true)));
            if (!writer.isReferenced()) {
                delete(stubborn.stream()
                        .map(net -> NetChange.gone(net.key(), true))
                        .toList());
            }
            stuck = put(stuck);
        }
        effect.postpone(stuck);
    }

    /** Tries the rows that wait again. Returns how many are left. */
    int retryRows() throws SQLException {
        List<NetChange> stuck = put(effect.takeWaiting(false));
        effect.postpone(stuck);
        return stuck.size();
    }

    /** Tries the deletes that wait. Returns how many are left. */
    int retryDeletes() throws SQLException {
        List<NetChange> stuck = delete(effect.takeWaiting(true));
        for (NetChange net : stuck) {
            writer.dropParents(net.key());
        }
        effect.postpone(stuck);
        return stuck.size();
    }

    /** Returns the rows that were refused. */
    private List<NetChange> put(List<NetChange> rows) throws SQLException {
        if (rows.isEmpty() || target.attempt(() -> putAll(rows))) {
            return List.of();
        }
        List<NetChange> refused = new ArrayList<>();
        for (NetChange row : rows) {
            if (!target.attempt(() -> putOne(row))) {
                refused.add(row.inPlace());
            }
        }
        // The next pass goes the other way, which undoes a chain of rows that each wait for the next.
        Collections.reverse(refused);
        return refused;
    }

    private int[] putAll(List<NetChange> rows) throws SQLException {
        List<NetChange> known = rows.stream().filter(NetChange::existed).toList();
        int[] found = writer.update(known);
        return writer.insert(Stream.concat(
                        IntStream.range(0, found.length)
                                .filter(i -> found[i] == 0)
                                .mapToObj(known::get),
                        rows.stream().filter(row -> !row.existed()))
                .toList());
    }

    private boolean putOne(NetChange row) throws SQLException {
        boolean found = writer.update(List.of(row))[0] > 0 || writer.has(row);
        invalidate(found && !row.existed(), "the target already had a row that is new in the source");
        return found || writer.insert(List.of(row))[0] > 0;
    }

    /** Returns the keys that were refused. */
    private List<NetChange> delete(List<NetChange> keys) throws SQLException {
        if (keys.isEmpty() || target.attempt(() -> deleteAll(keys))) {
            return List.of();
        }
        List<NetChange> refused = new ArrayList<>();
        for (NetChange key : keys) {
            if (!target.attempt(() -> deleteAll(List.of(key)))) {
                refused.add(key);
            }
        }
        return refused;
    }

    private boolean deleteAll(List<NetChange> keys) throws SQLException {
        int[] found = writer.delete(keys);
        for (int i = 0; i < found.length; i++) {
            boolean existed = keys.get(i).existed();
            invalidate(found[i] > 0 && !existed, "a row gave up a key that another may have taken");
            invalidate(
                    found[i] == 0 && existed && writer.keyFollowsParent(),
                    "a cascade may have moved a row that was to be deleted");
        }
        return true;
    }

    private void invalidate(boolean doubtful, String what) {
        if (doubtful && !resyncing) {
            throw new CannotApplyException("in table " + writer.name() + " " + what);
        }
    }
}
