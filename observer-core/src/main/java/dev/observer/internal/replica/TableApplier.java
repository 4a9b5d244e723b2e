package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.replica.connection.WriteTally;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes one table's net effect, in whatever order the target's constraints allow. */
final class TableApplier implements TableChanges {
    private final Target target;
    private final TableWriter writer;
    private final NetEffect effect = new NetEffect();
    private final WriteTally tally = new WriteTally();
    private final RowComparer comparer;
    private final TargetTriggers triggers;
    private final Map<TargetTable.Reference, TableWriter> cascades;
    private final boolean resyncing;

    /** What each key must come to, where triggers could make it otherwise. */
    private final Map<RowKey, NetChange> expected = new HashMap<>();

    private @Nullable Refusal refusedRow;
    private @Nullable Refusal refusedDelete;
    /** Waiting keys whose rows have given up their unique values. */
    private final Set<RowKey> vacated = new HashSet<>();

    /**
     * @param cascades the foreign keys by which a delete would change rows of the replica that nothing compares afterwards
     * @param resyncing whether all rows are compared and counted, so that steps which could harm others are allowed
     */
    TableApplier(
            Target target,
            TableWriter writer,
            TargetTriggers triggers,
            Map<TargetTable.Reference, TableWriter> cascades,
            boolean resyncing) {
        this.target = target;
        this.writer = writer;
        this.comparer = new RowComparer(target, writer);
        this.triggers = triggers;
        this.cascades = cascades;
        this.resyncing = resyncing;
    }

    @Override
    public TableWriter writer() {
        return writer;
    }

    RowComparer comparer() {
        return comparer;
    }

    @Override
    public void add(Entry.Change change, LogPosition position) throws SQLException {
        effect.add(writer.mapping(), change, position, net -> {
            if (triggers.exist()) {
                expected.put(net.key(), net);
            }
        });
    }

    @Override
    public int held() {
        return Math.max(effect.waiting(), expected.size());
    }

    @Override
    public @Nullable Refusal refusal() {
        return refusedRow != null ? refusedRow : refusedDelete;
    }

    @Override
    public void readBack() throws SQLException {
        Map<Boolean, List<NetChange>> gone =
                expected.values().stream().collect(Collectors.partitioningBy(NetChange::isGone));
        for (int difference : comparer.compare(requireNonNull(gone.get(false)))) {
            if (difference != RowComparer.SAME) {
                throw difference == RowComparer.MISSING
                        ? triggers.changedRows(writer)
                        : triggers.changedColumn(writer, comparer.column(difference));
            }
        }
        if (comparer.hasAny(requireNonNull(gone.get(true)))) {
            throw triggers.changedRows(writer);
        }
    }

    @Override
    public WriteTally tally() {
        return tally;
    }

    @Override
    public boolean hasChanged(String condition) throws SQLException {
        return expected.keySet().containsAll(writer.keys(writer.from() + " AND " + condition, expected.size() + 1));
    }

    NetEffect effect() {
        return effect;
    }

    /** Deleting from a referenced table waits until its children have found other parents. */
    @Override
    public void flush() throws SQLException {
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
        for (NetChange net : effect.moved()) {
            RowKey origin = requireNonNull(net.origin());
            NetChange left = effect.get(origin);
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
                        .map(net -> NetChange.gone(net.key(), true, net.position()))
                        .toList());
            }
            stuck = put(stuck);
        }
        effect.postpone(stuck);
    }

    @Override
    public int retryRows() throws SQLException {
        refusedRow = null;
        List<NetChange> stuck = put(effect.takeWaiting(false));
        effect.postpone(stuck);
        return stuck.size();
    }

    @Override
    public int retryDeletes() throws SQLException {
        refusedDelete = null;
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
                refusedRow = new Refusal(target.lastRefusal(), row);
                refused.add(row.inPlace());
            }
        }
        // The next pass goes the other way, which undoes a chain of rows that each wait for the next.
        Collections.reverse(refused);
        return refused;
    }

    private int putAll(List<NetChange> rows) throws SQLException {
        List<NetChange> known = rows.stream().filter(NetChange::existed).toList();
        int[] found = writer.update(known);
        List<List<@Nullable Object>> missing = new ArrayList<>(rows.size());
        for (int i = 0; i < found.length; i++) {
            if (found[i] == 0) {
                missing.add(known.get(i).values());
            }
        }
        int updated = known.size() - missing.size();
        for (NetChange row : rows) {
            if (!row.existed()) {
                missing.add(row.values());
            }
        }
        return count(writer.insert(missing), updated);
    }

    private int count(int inserted, int updated) {
        tally.add(inserted, writer.hasColumnsToUpdate() ? updated : 0, 0);
        return inserted + updated;
    }

    // Only a trigger or row security keeps an update from a row that is there, and then the row is read back.
    private boolean putOne(NetChange row) throws SQLException {
        boolean found = count(0, writer.update(List.of(row))[0]) > 0 || writer.has(row);
        invalidate(found && !row.existed(), "the target already had a row that is new in the source");
        return found || count(writer.insert(List.of(row.values())), 0) > 0;
    }

    /** Returns the keys that were refused. */
    private List<NetChange> delete(List<NetChange> keys) throws SQLException {
        for (Map.Entry<TargetTable.Reference, TableWriter> cascade : cascades.entrySet()) {
            if (comparer.isAnyReferredTo(keys, cascade.getKey(), cascade.getValue())) {
                throw new CannotApplyException(
                        "a delete from table " + writer.name() + " would cascade to rows of "
                                + cascade.getValue().name(),
                        writer.source(),
                        cascade.getValue().source());
            }
        }
        if (keys.isEmpty() || target.attempt(() -> deleteAll(keys))) {
            return List.of();
        }
        List<NetChange> refused = new ArrayList<>();
        for (NetChange key : keys) {
            if (!target.attempt(() -> deleteAll(List.of(key)))) {
                refusedDelete = new Refusal(target.lastRefusal(), key);
                refused.add(key);
            }
        }
        return refused;
    }

    private boolean deleteAll(List<NetChange> keys) throws SQLException {
        int[] found = writer.delete(keys);
        for (int i = 0; i < found.length; i++) {
            boolean existed = keys.get(i).existed();
            // Also if a trigger or a cascade was there first.
            tally.add(0, 0, existed ? 1 : 0);
            invalidate(found[i] > 0 && !existed, "a row gave up a key that another may have taken");
            invalidate(
                    found[i] == 0 && existed && writer.keyFollowsParent(),
                    "a cascade may have moved a row that was to be deleted");
            invalidate(
                    found[i] == 0
                            && existed
                            && !triggers.exist()
                            && writer.parents().stream().noneMatch(TargetTable.Reference::cascades),
                    "a row that was to be deleted was not found");
        }
        return true;
    }

    private void invalidate(boolean doubtful, String what) {
        if (doubtful && !resyncing) {
            throw new CannotApplyException("in table " + writer.name() + " " + what, writer.source());
        }
    }
}
